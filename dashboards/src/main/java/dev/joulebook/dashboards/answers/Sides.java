package dev.joulebook.dashboards.answers;

import dev.joulebook.dashboards.labels.CurveLabels;
import dev.joulebook.model.Fields;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** The names of a comparison's two sides, and of their points. */
public record Sides(String a, String b, CurveLabels labels) {
  /** {@code points} are the rows of {@code compare_points}. */
  public static Sides of(RunSelection a, RunSelection b, List<Fields> points) {
    Map<String, String> runs = new HashMap<>();
    Map.of("A", a, "B", b)
        .forEach(
            (side, choice) -> {
              List<String> named = choice.conditions().getOrDefault("run", List.of());
              if (named.size() == 1) {
                runs.put(side, named.get(0));
              }
            });
    CurveLabels labels = CurveLabels.ofSides(points, runs);
    // Sides that were chosen by a key's values are named by those.
    boolean byName =
        (a.isOfCurves() || runs.containsKey("A"))
            && (b.isOfCurves() || runs.containsKey("B"))
            && !(a.isOfCurves()
                && Objects.equals(a.conditions().get("curve"), b.conditions().get("curve"))
                && runs.isEmpty());
    return byName
        ? new Sides(labels.curve("A"), labels.curve("B"), labels)
        : new Sides(a.toString(), b.toString(), labels);
  }

  /** Of a row of {@code compare_points}, such as "B: TPU v6e". */
  public String line(Fields point) {
    String side = point.required("side", point::text);
    String line = labels.line(point);
    return side + ": " + (side.equals("A") ? a : b) + line.substring(labels.curve(side).length());
  }
}
