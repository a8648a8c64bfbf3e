package dev.joulebook.ingest.holders;

import dev.joulebook.model.Words;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.regex.Pattern;

/** Chooses the labels of a pod or job that an owner rule could ask for. */
final class OwnerLabels {
  private static final int MOST = 12;
  private static final int LONGEST = 100;

  private static final Pattern PREFIX = Pattern.compile("^(exported_)*(pod_label_|label_)?");
  private static final Set<String> WHO_PAYS =
      words(
          "team owner project cost costcenter costcentre billing budget chargeback account department dept"
              + " division business org organization organisation tenant customer squad");
  private static final Set<String> WHAT_RUNS =
      words("user usergroup group product app application service env environment queue workload");
  private static final Set<String> CHANGING = words("hash uid version revision index managed");

  private OwnerLabels() {}

  static boolean couldNameOwner(String label) {
    return rank(label) < 2;
  }

  /** The labels that stay, under the names that the pod gave them. */
  static Map<String, String> among(
      Map<String, String> labels, Predicate<Map.Entry<String, String>> ofTarget) {
    Map<String, String> kept = new TreeMap<>();
    labels.entrySet().stream()
        .filter(label -> couldNameOwner(label.getKey()) && !label.getValue().isBlank())
        .filter(label -> label.getKey().length() <= LONGEST && label.getValue().length() <= LONGEST)
        .filter(label -> !labels.containsKey("exported_" + label.getKey()))
        .filter(ofTarget.negate())
        .sorted(
            Comparator.comparingInt((Map.Entry<String, String> label) -> rank(label.getKey()))
                .thenComparing(Map.Entry::getKey))
        .limit(MOST)
        .forEach(
            label ->
                kept.put(
                    Words.safe(PREFIX.matcher(label.getKey()).replaceFirst("")),
                    Words.safe(label.getValue()).strip()));
    return Collections.unmodifiableMap(kept);
  }

  /** 0 for a label of who pays, 1 for one of what runs, and 2 for any other. */
  private static int rank(String label) {
    int rank = label.equals("job_partition") ? 1 : 2;
    for (String word : List.of(label.split("_", -1))) {
      if (CHANGING.contains(word)) {
        return 2;
      }
      rank = Math.min(rank, WHO_PAYS.contains(word) ? 0 : WHAT_RUNS.contains(word) ? 1 : 2);
    }
    return rank;
  }

  private static Set<String> words(String text) {
    return Set.of(text.split(" ", -1));
  }
}
