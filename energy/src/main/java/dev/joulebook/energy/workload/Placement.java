package dev.joulebook.energy.workload;

import static java.util.Objects.requireNonNullElse;

import dev.joulebook.energy.common.Window;
import dev.joulebook.model.contract.Contract;
import dev.joulebook.model.contract.ContractKey;
import dev.joulebook.model.event.Phase;
import dev.joulebook.model.event.Request;
import dev.joulebook.model.event.Totals;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Where a run lies in time.
 *
 * @param onRequestClock the window in the requests' own times; null if they cannot be placed
 * @param onWallClock the window in true time, which energy needs; null without an anchor
 * @param declared whether the contract cut the window, so that requests may end outside it
 */
public record Placement(
    @Nullable Window onRequestClock,
    @Nullable Window onWallClock,
    @Nullable Double seconds,
    boolean declared) {

  /** Beyond any run, and short enough to be added to any instant. */
  private static final double LONGEST_SKIP_S = 1e9;

  public static Placement of(Contract contract, List<Request> requests, @Nullable Totals totals) {
    String clock = contract.text(ContractKey.REQUEST_CLOCK);
    Long start = contract.integer(ContractKey.WINDOW_START);
    Long end = contract.integer(ContractKey.WINDOW_END);
    if ("none".equals(clock) || requests.isEmpty()) {
      if (start != null && end != null) {
        Window window = new Window(start, Math.max(start, end));
        return new Placement(null, window, window.seconds(), false);
      }
      Double seconds = totals == null ? null : totals.durationS();
      Window anchored = seconds == null ? null : anchor(contract, 0, Math.round(seconds * 1e9));
      return new Placement(null, anchored, seconds, false);
    }
    boolean scheduled = contract.isScheduled();
    List<Request> measured = requests.stream().filter(r -> r.phase() == Phase.MEASURE).toList();
    if (measured.isEmpty() && (start == null || end == null)) {
      return new Placement(null, null, null, false);
    }
    long first = measured.stream().mapToLong(r -> r.startedAt(scheduled)).min().orElse(0);
    long last = measured.stream().mapToLong(Request::endedAt).max().orElse(0);
    long skipped = skippedNanos(contract);
    long from = (start == null ? first : start) + skipped;
    Window window = new Window(from, Math.max(from, end == null ? last : end));
    Window onWall = "relative".equals(clock) ? anchor(contract, skipped, window.nanos()) : window;
    return new Placement(
        window, onWall, window.seconds(), start != null || end != null || skipped > 0);
  }

  public boolean skips(Contract contract) {
    return onRequestClock != null && skippedNanos(contract) > 0;
  }

  /** Only requests that are placed in time can be left out. */
  public boolean ignoresSkip(Contract contract) {
    return onRequestClock == null && seconds != null && skippedNanos(contract) > 0;
  }

  private static long skippedNanos(Contract contract) {
    double seconds = requireNonNullElse(contract.number(ContractKey.SKIP_FIRST_S), 0.0);
    return Math.round(Math.min(seconds, LONGEST_SKIP_S) * 1e9);
  }

  public boolean counts(Request request) {
    return request.phase() == Phase.MEASURE
        && (onRequestClock == null || onRequestClock.contains(request.endedAt()));
  }

  private static @Nullable Window anchor(Contract contract, long skipped, long nanos) {
    Long start = contract.integer(ContractKey.STARTED_AT);
    return start == null ? null : new Window(start + skipped, start + skipped + nanos);
  }
}
