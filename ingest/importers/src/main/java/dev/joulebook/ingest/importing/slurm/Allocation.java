package dev.joulebook.ingest.importing.slurm;

import dev.joulebook.model.BadInputException;
import dev.joulebook.model.Fields;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * What Slurm gave a job, by its trackable resources (TRES).
 *
 * @param gpus on all its nodes together; a MIG instance is its fraction of a GPU
 * @param nodes 0 where they are not counted
 * @param sliced whether it has MIG instances
 * @param shared whether it has shards or MPS, whose part of a GPU the record does not give
 */
record Allocation(double gpus, long nodes, boolean sliced, boolean shared) {
  private static final Pattern MIG = Pattern.compile("(?<![\\da-z])([1-7])g\\.\\d+gb");

  /** The A30 has four slices, where the other GPUs with MIG have seven. */
  private static final Set<String> QUARTERS = Set.of("1g.6gb", "2g.12gb", "4g.24gb");

  /** Reads {@code cpu=8,gres/gpu=2,gres/gpu:a100=2,node=1}. */
  static Allocation parse(String tres) {
    Map<String, String> counts = new HashMap<>();
    for (String pair : tres.isBlank() ? new String[0] : tres.split(",", -1)) {
      String[] sides = pair.split("=", 2);
      if (sides.length < 2) {
        throw new BadInputException(
            "AllocTRES is not a list such as cpu=8,gres/gpu=2; export the jobs again with sacct -P");
      }
      counts.put(sides[0].strip().toLowerCase(Locale.ROOT), sides[1]);
    }
    return of(new Fields(counts, null));
  }

  /** {@code counts} are by names such as {@code gres/gpu}. */
  static Allocation of(Fields counts) {
    long typed = 0;
    long instances = 0;
    double sliced = 0;
    boolean shared = false;
    for (String name : new TreeSet<>(counts.names())) {
      shared |= name.startsWith("gres/shard") || name.startsWith("gres/mps");
      if (name.startsWith("gres/gpu:")) {
        long count = count(counts, name);
        typed += count;
        Matcher mig = MIG.matcher(name);
        if (mig.find()) {
          instances += count;
          sliced +=
              (double) count
                  * Integer.parseInt(mig.group(1))
                  / (QUARTERS.contains(mig.group()) ? 4 : 7);
        }
      }
    }
    // The plain count includes the typed ones, but a cluster may track only either.
    long all = Math.max(typed, counts.names().contains("gres/gpu") ? count(counts, "gres/gpu") : 0);
    // Slurm writes 1,024 nodes as 1K.
    boolean countsNodes = String.valueOf(counts.raw("node")).matches("\\d+");
    return new Allocation(
        (double) (all - instances) + sliced,
        countsNodes ? count(counts, "node") : 0,
        instances > 0,
        shared);
  }

  private static long count(Fields counts, String name) {
    return counts.required(name, key -> counts.count(key, 0));
  }
}
