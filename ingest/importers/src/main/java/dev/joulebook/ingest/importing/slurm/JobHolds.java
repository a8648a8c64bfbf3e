package dev.joulebook.ingest.importing.slurm;

import dev.joulebook.ingest.importing.HoldOrigin;
import dev.joulebook.ingest.importing.Intake;
import dev.joulebook.ingest.text.InputFile;
import dev.joulebook.model.BadInputException;
import dev.joulebook.model.Words;
import dev.joulebook.model.event.Hold;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Turns the jobs of one file into holds, and says what became of those that give none. */
final class JobHolds {
  /** When a job held its nodes; a running one ends where its record was made. */
  record Period(long start, long end, boolean running) {}

  private enum Remark {
    NO_GPU("left out %s without a GPU"),
    NOT_STARTED("left out %s that had not run"),
    SHARED(
        "left out %s with GPU shards or MPS, as sacct does not say what part of a GPU those are"),
    RUNNING("%s had not ended; import a later export to bill the rest"),
    SLICED("%s had MIG instances, which count as their fraction of a GPU"),
    UNEVEN(
        "the GPUs of %s do not divide by the nodes, and sacct does not say which node had more; each gets an equal part"),
    NO_ACCOUNT("%s had no account, and so no team; export the Account column too"),
    NOT_RAW(
        "%s had an id such as 12_3, which GPU exporters do not use; export the JobIDRaw column too");

    private final String text;

    Remark(String text) {
      this.text = text;
    }
  }

  private final InputFile file;
  private final Intake intake;
  private final Map<Remark, Long> remarks = new EnumMap<>(Remark.class);
  private long jobs;
  private long steps;

  JobHolds(InputFile file, Intake intake) {
    this.file = file;
    this.intake = intake;
  }

  /** Whether a job in this state may have an end that is only expected. */
  static boolean isRunning(String state) {
    return state.contains("RUNNING") || state.contains("SUSPENDED");
  }

  /** A step uses the GPUs of its job. */
  void addStep() {
    steps++;
  }

  void addUnstarted() {
    jobs++;
    remark(Remark.NOT_STARTED);
  }

  /** {@code times} is asked only of a job with GPUs, so that no other is rejected for them. */
  void add(
      String id,
      @Nullable String account,
      String nodeList,
      Allocation allocation,
      Supplier<Period> times) {
    jobs++;
    if (allocation.gpus() == 0) {
      remark(allocation.shared() ? Remark.SHARED : Remark.NO_GPU);
      return;
    }
    Period period = times.get();
    if (period.end() < period.start()) {
      throw new BadInputException(
          "the job ends before it starts; correct its record, and export it again");
    }
    if (period.end() == period.start() || nodeList.equals("None assigned")) {
      remark(Remark.NOT_STARTED);
      return;
    }
    Set<String> nodes = NodeList.expand(nodeList);
    if (allocation.nodes() > 0 && allocation.nodes() != nodes.size()) {
      throw new BadInputException(
          "the job was given %s, but its node list has %d; export the jobs again with sacct -D -P"
              .formatted(Words.count(allocation.nodes(), "node"), nodes.size()));
    }
    double each = allocation.gpus() / nodes.size();
    for (String node : nodes) {
      intake.accept(
          new Hold(
              node,
              id,
              period.start(),
              period.end(),
              List.of(),
              each,
              null,
              account,
              Map.of(),
              null,
              null,
              null,
              0),
          HoldOrigin.OBSERVED);
    }
    remarkIf(period.running(), Remark.RUNNING);
    remarkIf(allocation.sliced(), Remark.SLICED);
    remarkIf(!allocation.sliced() && each != Math.rint(each), Remark.UNEVEN);
    remarkIf(account == null, Remark.NO_ACCOUNT);
    remarkIf(id.contains("_") || id.contains("+"), Remark.NOT_RAW);
  }

  void finish() {
    if (jobs == 0 && steps > 0) {
      throw new BadInputException(
          file
              + ": every id has a point, as only those of job steps do; use the output of sacct -X -P as it is");
    }
    if (intake.isEmpty() && !remarks.isEmpty()) {
      intake.note(
          file
              + ": no job gave a hold; if jobs had GPUs, slurm.conf needs AccountingStorageTRES=gres/gpu");
    }
    if (jobs == 0 && !intake.hasRejects()) {
      intake.note(
          file
              + ": has no jobs; sacct shows only your own jobs of today, unless it is given -a and -S DATE");
    }
    // A quiet day's export is no fault.
    if (!remarks.isEmpty() || !intake.hasRejects()) {
      intake.allowEmpty();
    }
    remarks.forEach(
        (remark, count) ->
            intake.note(file + ": " + remark.text.formatted(Words.count(count, "job"))));
  }

  private void remarkIf(boolean applies, Remark remark) {
    if (applies) {
      remark(remark);
    }
  }

  private void remark(Remark remark) {
    remarks.merge(remark, 1L, Long::sum);
  }
}
