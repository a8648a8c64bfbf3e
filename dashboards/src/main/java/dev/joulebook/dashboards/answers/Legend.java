package dev.joulebook.dashboards.answers;

import dev.joulebook.dashboards.labels.CurveLabels;
import dev.joulebook.model.Words;
import dev.joulebook.warehouse.Rows;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What an answer says once about its labels. */
public final class Legend {
  private Legend() {}

  /** The title, and on a line of its own what all have in common. */
  static String under(String title, CurveLabels labels) {
    return Words.safe(title)
        + (labels.shared().isEmpty() ? "" : "\nIn common: " + labels.shared() + ".");
  }

  /** The curves by their labels, or their number where those would be too long. */
  public static String subject(CurveLabels labels) {
    List<String> names = labels.curves().stream().map(labels::curve).toList();
    String listed = String.join(names.size() == 2 ? " against " : "; ", names);
    return names.size() > 2 && listed.length() > 80 ? Words.count(names.size(), "curve") : listed;
  }

  /** A row for each curve that differs in more than its label says. */
  static Rows differences(CurveLabels labels) {
    return new Rows(
        List.of("curve", "also differs in"),
        labels.curves().stream()
            .filter(curve -> !labels.rest(curve).isEmpty())
            .map(curve -> List.<@Nullable Object>of(labels.curve(curve), labels.rest(curve)))
            .toList());
  }
}
