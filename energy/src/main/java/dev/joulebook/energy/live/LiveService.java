package dev.joulebook.energy.live;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.joulebook.energy.workload.CallJudge;
import dev.joulebook.model.event.Service;
import dev.joulebook.model.live.LiveCall;
import dev.joulebook.model.live.LiveSnapshot;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One service's last few windows. Its tokens are shown until a quarter of an hour after its last
 * call, and its watts while it has hardware.
 *
 * @param watts of the last window
 * @param recent empty while its tokens are not shown
 */
public record LiveService(
    long lastCallMs, boolean hasHardware, Map<String, Double> watts, List<Window> recent) {
  public static final LiveService UNHEARD_OF = new LiveService(0, false, Map.of(), List.of());

  private static final long SHOW_MS = 900_000;

  /** A rate is left out if more than this share of the calls cannot be counted in it. */
  private static final double MOST_UNKNOWN = 0.01;

  /** The tokens of the calls that ended in a window, and the power that the service then drew. */
  public record Window(Tokens tokens, Map<String, Double> watts) {}

  /**
   * Of ok calls, by their weights.
   *
   * @param uncounted calls without a count of output tokens
   * @param unjudged calls of which it is not known whether, or how many of, their tokens are useful
   */
  public record Tokens(
      double calls, double output, double useful, double uncounted, double unjudged) {
    public static final Tokens NONE = new Tokens(0, 0, 0, 0, 0);

    /** Each call is judged as a task of its own, and none is without {@code terms}. */
    public static Tokens of(List<LiveCall> calls, @Nullable Service terms) {
      CallJudge judge = terms == null ? null : new CallJudge(terms.criterion());
      boolean limitsTasks = terms != null && terms.sloTaskMs() != null;
      Tokens sum = NONE;
      for (LiveCall call : calls) {
        if (call.ok()) {
          Boolean useful =
              (judge == null || (limitsTasks && call.inTask())) ? null : isUseful(call, judge);
          double weight = call.weight();
          double output = weight * requireNonNullElse(call.outputTokens(), 0);
          boolean uncounted = call.outputTokens() == null;
          sum =
              sum.plus(
                  new Tokens(
                      weight,
                      output,
                      Boolean.TRUE.equals(useful) ? output : 0,
                      uncounted ? weight : 0,
                      uncounted || useful == null ? weight : 0));
        }
      }
      return sum;
    }

    private static @Nullable Boolean isUseful(LiveCall call, CallJudge judge) {
      CallJudge.Task task = judge.judge(List.of(call.asRequest()), null);
      return (task.unjudged() || task.ungraded()) ? null : !task.answers().isEmpty();
    }

    public Tokens plus(Tokens more) {
      return new Tokens(
          calls + more.calls,
          output + more.output,
          useful + more.useful,
          uncounted + more.uncounted,
          unjudged + more.unjudged);
    }

    private boolean areCounted() {
      return uncounted <= MOST_UNKNOWN * calls;
    }
  }

  /** Call it once for every window, in order. {@code tokens} is empty if no call ended in it. */
  public LiveService after(List<Tokens> tokens, List<ServicePower> power, long endMs) {
    long lastCall = tokens.isEmpty() ? lastCallMs : endMs;
    Map<String, Double> now = ServicePower.total(power);
    Window window = new Window(tokens.stream().reduce(Tokens.NONE, Tokens::plus), now);
    return new LiveService(
        lastCall,
        !power.isEmpty(),
        now,
        endMs - lastCall > SHOW_MS
            ? List.of()
            : Stream.concat(recent.stream(), Stream.of(window))
                .skip(Math.max(0, recent.size() + 1 - LiveRates.WINDOWS_IN_A_RATE))
                .toList());
  }

  public boolean isShown() {
    return hasHardware || !recent.isEmpty();
  }

  /**
   * {@code declared} says that a {@code service} event is in force, without which there is no
   * goodput.
   */
  public LiveSnapshot.Service figures(String name, boolean declared) {
    Tokens all = sum(recent);
    double seconds = recent.size() * LiveBoard.WINDOW_MS / 1e3;
    Map<String, Double> joulesPerToken = new TreeMap<>();
    for (String boundary : watts.keySet()) {
      List<Window> metered =
          recent.stream().filter(each -> each.watts.containsKey(boundary)).toList();
      Tokens tokens = sum(metered);
      if (tokens.output > 0 && tokens.areCounted()) {
        double wattsSum =
            metered.stream().mapToDouble(each -> requireNonNull(each.watts.get(boundary))).sum();
        joulesPerToken.put(boundary, wattsSum * LiveBoard.WINDOW_MS / 1e3 / tokens.output);
      }
    }
    boolean judged = declared && all.unjudged <= MOST_UNKNOWN * all.calls;
    return new LiveSnapshot.Service(
        name,
        seconds > 0 && all.areCounted() ? all.output / seconds : null,
        seconds > 0 && judged ? all.useful / seconds : null,
        watts,
        joulesPerToken);
  }

  private static Tokens sum(List<Window> windows) {
    return windows.stream().map(Window::tokens).reduce(Tokens.NONE, Tokens::plus);
  }
}
