package dev.joulebook.ingest.importing.slurm;

import static java.util.Objects.requireNonNullElse;

import dev.joulebook.ingest.importing.Intake;
import dev.joulebook.ingest.text.InputFile;
import dev.joulebook.ingest.text.JsonFile;
import dev.joulebook.ingest.text.Line;
import dev.joulebook.ingest.text.Tree;
import dev.joulebook.model.BadInputException;
import dev.joulebook.model.BadInputException.Code;
import dev.joulebook.model.Fields;
import dev.joulebook.model.Times;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Reads {@code sacct --json}, a job at a time. */
final class SacctJson {
  /** Slurm's NO_VAL; INFINITE is one more. */
  private static final long NO_VALUE = 0xFFFF_FFFEL;

  private SacctJson() {}

  static boolean recognises(InputFile file) {
    return file.hasKeys("jobs")
        && (file.mentions("\"allocation_nodes\"", "\"tres\"", "\"job_id\"")
            || (file.hasKeys("meta") && file.mentions("Slurm", "slurm")));
  }

  static void read(InputFile file, Intake intake, JobHolds holds) {
    JsonFile json = new JsonFile(file).without("steps", "script", "environment");
    long[] count = {0};
    json.streaming(
            "jobs",
            (job, line) -> {
              count[0]++;
              try {
                read(job, holds);
              } catch (BadInputException fault) {
                intake.reject(
                    file, new Line(line), count[0], fault.at("entry " + count[0] + " of jobs"));
              }
            })
        .eachObject(
            reply -> {
              if (!reply.each("errors").isEmpty()) {
                throw new BadInputException(
                    file
                        + ": sacct reports errors in it, so jobs may be missing; see its errors list, and export the jobs again");
              }
            });
  }

  private static void read(Tree job, JobHolds holds) {
    Tree time = job.child("time");
    if (!time.values().containsKey("start")
        || !job.child("tres").values().containsKey("allocated")) {
      throw new BadInputException(
          Code.MISSING_FIELD,
          "it has no time.start or tres.allocated; export the jobs with sacct --json, not squeue or scontrol");
    }
    // One word up to 23.02, and a list of them since.
    String state = String.valueOf(job.child("state").values().get("current"));
    long start = number(time, "start");
    if (start == 0 || state.contains("PENDING")) {
      holds.addUnstarted();
      return;
    }
    Map<String, @Nullable Object> counts = new HashMap<>();
    for (Tree tres : job.child("tres").each("allocated")) {
      String name = tres.text("name");
      counts.put(
          (tres.text("type") + (name == null ? "" : "/" + name)).toLowerCase(Locale.ROOT),
          tres.values().get("count"));
    }
    Fields fields = job.fields();
    holds.add(
        fields.required("job_id", fields::total).toString(),
        fields.name("account"),
        requireNonNullElse(fields.text("nodes"), ""),
        Allocation.of(new Fields(counts, null)),
        () -> {
          long end = number(time, "end");
          boolean running = end == 0 || JobHolds.isRunning(state);
          return new JobHolds.Period(
              Times.fromUnix(start),
              Times.fromUnix(
                  running ? start + number(time, "elapsed") + number(time, "suspended") : end),
              running);
        });
  }

  /** A plain number, or {@code {"set": true, "number": 5}}; 0 where it is not set. */
  private static long number(Tree parent, String name) {
    Fields wrapped = parent.child(name).fields();
    if (Boolean.FALSE.equals(wrapped.truth("set"))
        || Boolean.TRUE.equals(wrapped.truth("infinite"))) {
      return 0;
    }
    Long number = wrapped.names().isEmpty() ? parent.fields().total(name) : wrapped.total("number");
    return number == null || number == NO_VALUE || number == NO_VALUE + 1 ? 0 : number;
  }
}
