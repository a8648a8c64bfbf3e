package dev.joulebook.cli.options;

import static java.util.stream.Collectors.joining;

import dev.joulebook.cli.terminal.Headlines;
import dev.joulebook.cli.terminal.StatusLine;
import dev.joulebook.ingest.bench.Journal;
import dev.joulebook.ingest.importing.StagedImport;
import dev.joulebook.model.BadInputException;
import dev.joulebook.model.Times;
import dev.joulebook.model.Words;
import dev.joulebook.model.result.RunState;
import dev.joulebook.server.pipeline.Pipeline;
import dev.joulebook.server.remote.RemotePipeline;
import dev.joulebook.warehouse.archive.SetAside;
import dev.joulebook.warehouse.archive.StoredRuns;
import dev.joulebook.warehouse.billing.Overlaps;
import java.io.IOException;
import java.nio.file.Path;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;

/** What the commands that change a warehouse share: the way to its pipeline, and their ending. */
public final class WriteOptions {
  /** Work on an open pipeline; it returns the runs to report on even if they did not change. */
  @FunctionalInterface
  public interface Change {
    List<String> apply(Pipeline pipeline) throws IOException, InterruptedException;
  }

  @Mixin public CommonOptions common;
  @Mixin public FormatOption output;

  @Mixin public ClusterOptions clusters;

  /** Like {@link #report}, and says so if no result changed. */
  public void apply(StatusLine status, Change change) throws IOException, InterruptedException {
    noteUnless(report(status, change), status);
  }

  /** The same for a change that publishes nothing, and so need not wait for Kafka to start. */
  public void applyToStored(StatusLine status, Change change)
      throws IOException, InterruptedException {
    noteUnless(report(common.pipeline(clusters.clusters(), status, false), status, change), status);
  }

  private static void noteUnless(boolean changed, StatusLine status) {
    if (!changed) {
      status.note("no result changed");
    }
  }

  /**
   * Applies the change, prints the headline of each run that it named or altered, and returns
   * whether it altered any.
   */
  public boolean report(StatusLine status, Change change) throws IOException, InterruptedException {
    return report(start(status), status, change);
  }

  /**
   * Lets Kafka and Flink start while a long input is read. Null where serve has them: its warehouse
   * would change meanwhile.
   */
  public @Nullable Pipeline startEarly(StatusLine status) throws IOException, InterruptedException {
    Pipeline pipeline = start(status);
    if (pipeline instanceof RemotePipeline) {
      pipeline.close();
      return null;
    }
    return pipeline;
  }

  private Pipeline start(StatusLine status) throws IOException, InterruptedException {
    return common.pipeline(clusters.clusters(), status, true);
  }

  private boolean report(Pipeline pipeline, StatusLine status, Change change)
      throws IOException, InterruptedException {
    try (pipeline) {
      StoredRuns stored = new StoredRuns(pipeline.database());
      Map<String, StoredRuns.Newest> before = stored.newest();
      boolean recovered = recoverJournals(common.journals(), pipeline, status);
      Set<String> runs = new LinkedHashSet<>(change.apply(pipeline));
      Map<String, StoredRuns.Newest> changed = new TreeMap<>(stored.newest());
      changed.entrySet().removeAll(before.entrySet());
      if (!runs.isEmpty() && !recovered) {
        // A new or running one that it did not name is another client's, which came meanwhile.
        changed
            .keySet()
            .removeIf(
                run ->
                    !runs.contains(run)
                        && (before.get(run) == null
                            || before.get(run).state() == RunState.RUNNING));
      }
      runs.addAll(changed.keySet());
      status.close();
      new Headlines(pipeline.database(), common.out()).print(List.copyOf(runs), output.format);
      common.out().flush();
      return !changed.isEmpty();
    }
  }

  /** Returns whether there was any. */
  public static boolean recoverJournals(Path journals, Pipeline pipeline, StatusLine status)
      throws IOException, InterruptedException {
    List<Journal> abandoned = Journal.abandoned(journals);
    for (Journal journal : abandoned) {
      status.note("storing what an interrupted bench had measured");
      try (journal;
          StagedImport staged = journal.stage()) {
        pipeline.deliver(staged);
        journal.discard();
      } catch (BadInputException refused) {
        // Or it would stop every later command too.
        status.note(
            "%s is not stored (%s); import it under another name, or delete it"
                .formatted(journal.file(), refused.reason()));
      }
    }
    return !abandoned.isEmpty();
  }

  /** Checks staged events against the archive, and delivers them. */
  public void deliver(StatusLine status, StagedImport staged)
      throws IOException, InterruptedException {
    deliver(null, status, staged);
  }

  /** The same, through what {@link #startEarly} gave. */
  public void deliver(@Nullable Pipeline started, StatusLine status, StagedImport staged)
      throws IOException, InterruptedException {
    boolean changed =
        report(
            started == null ? start(status) : started,
            status,
            pipeline -> {
              pipeline.reserve(staged.runs(), staged.readsFleet());
              staged.reconcile(new StoredRuns(pipeline.database()));
              List<String> endings = Overlaps.check(staged.fleetEvents(), pipeline.database());
              staged.notes().forEach(status::note);
              endings.forEach(status::note);
              long pruned = pipeline.prunedBefore();
              if (staged.context().hasReadingBefore(pruned)) {
                status.note(
                    "raw events from before %s were pruned, so readings of that time change no run or hour that already has a result"
                        .formatted(Times.utcDay(pruned)));
              }
              if (!staged.deletions().isEmpty()) {
                pipeline.delete(staged.deletions());
              }
              pipeline.deliver(staged);
              if (staged.hadCalls()) {
                SetAside.trafficWarnings(pipeline.database()).forEach(status::note);
              }
              return staged.runs();
            });
    if (staged.runs().isEmpty()) {
      status.note(stored(staged));
    } else if (!changed) {
      status.note("no result changed");
    }
    if (staged.hadCalls()) {
      status.note("`joulebook service` shows the figures of these calls");
    }
  }

  private static String stored(StagedImport staged) {
    Map<String, Long> counts = staged.context().counts();
    if (counts.isEmpty()) {
      return staged.hadEvents() ? "all of this was already stored" : "there was nothing to store";
    }
    return "stored "
        + counts.entrySet().stream()
            .map(kind -> Words.count(kind.getValue(), kind.getKey()))
            .collect(joining(", "))
        + (counts.containsKey("reading")
            ? "; readings count for the fleet, and for any run of their host and time"
            : "");
  }
}
