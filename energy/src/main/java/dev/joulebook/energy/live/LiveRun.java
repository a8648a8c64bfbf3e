package dev.joulebook.energy.live;

import static java.util.Objects.requireNonNull;

import dev.joulebook.model.contract.Contract;
import dev.joulebook.model.contract.ContractKey;
import dev.joulebook.model.live.Signal;
import java.util.Collection;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One run's contract and load so far. A run is shown until two minutes after its last request; what
 * its contract said is kept for an hour after it was last heard of.
 *
 * @param total null while the run is not shown
 * @param windowTokens of the last window alone
 */
public record LiveRun(
    Signal.Hardware hardware,
    long heardMs,
    Signal.@Nullable Load total,
    long lastLoadMs,
    long windowTokens) {
  private static final long SHOW_MS = 120_000;
  private static final long KEEP_MS = 3_600_000;

  public static LiveRun unheardOf(String run) {
    return new LiveRun(Signal.Hardware.of(run, Contract.EMPTY), 0, null, 0, 0);
  }

  /** The run at the end of a window that had these signals. */
  public LiveRun after(Collection<Signal> signals, long endMs) {
    Signal.Hardware said = hardware;
    Signal.Load sum = total;
    long heard = heardMs;
    long lastLoad = lastLoadMs;
    long tokens = 0;
    for (Signal signal : signals) {
      heard = Math.max(heard, signal.atMs());
      Signal.Load load = signal.load();
      if (load == null) {
        said = said.overlaidBy(requireNonNull(signal.hardware()));
      } else {
        sum = sum == null ? load : sum.plus(load);
        tokens += load.outputTokens();
        lastLoad = Math.max(lastLoad, signal.atMs());
      }
    }
    return new LiveRun(said, heard, endMs - lastLoad > SHOW_MS ? null : sum, lastLoad, tokens);
  }

  public String name() {
    return hardware.run();
  }

  public Set<String> hosts() {
    return Set.copyOf(Contract.fromJson(hardware.contract()).list(ContractKey.HOSTS));
  }

  /** It is forgotten by the first window that ends after this. */
  public long keptUntilMs() {
    return heardMs + KEEP_MS;
  }
}
