package dev.joulebook.dashboards.answers;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.joulebook.dashboards.labels.CurveLabels;
import dev.joulebook.warehouse.Database;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The points of a sweep of server settings, and its best configuration within the SLO. */
public final class SweepAnswer {
  private SweepAnswer() {}

  /**
   * Ranks the runs' points as {@code curve} does.
   *
   * @param configurations the label of each run's configuration, by run
   * @param failed the labels of those whose server failed
   */
  public static Answer of(
      Database database, String name, Map<String, String> configurations, List<String> failed) {
    Answer curve =
        CurveAnswer.of(
            database,
            RunSelection.ALL.and("run", List.copyOf(configurations.keySet())),
            CurveAnswer.Options.PLAIN);
    List<Row> winners = curve.part("winners").rows().named().stream().map(Row::new).toList();
    List<String> sentences = new ArrayList<>(List.of(curve.verdict()));
    // Speed alone would favour whichever setting takes the most hardware.
    Stream.of("cheapest", "fastest")
        .map(title -> winners.stream().filter(winner -> winner.is("title", title)).toList())
        .filter(leaders -> !leaders.isEmpty())
        .findFirst()
        .ifPresent(leaders -> sentences.add(best(leaders, configurations)));
    if (!failed.isEmpty()) {
      sentences.add(
          "The server failed with %s, so some points are missing."
              .formatted(String.join(" and with ", failed)));
    }
    return new Answer(
        Legend.under("Sweep " + name, CurveLabels.of(curve.part("points").rows().named())),
        curve.parts(),
        curve.main(),
        String.join("\n", sentences),
        curve.notes(),
        false);
  }

  private static String best(List<Row> leaders, Map<String, String> configurations) {
    List<String> labels =
        leaders.stream()
            .map(leader -> requireNonNull(configurations.get(leader.list("runs").get(0))))
            .distinct()
            .toList();
    Row first = leaders.get(0);
    return "The best configuration within the SLO is %s (%s, at %s %s)%s."
        .formatted(
            labels.get(0),
            first.text("title"),
            first.text("value"),
            first.text("unit"),
            labels.size() == 1
                ? ""
                : labels.stream().skip(1).collect(joining(" and with ", "; it ties with ", "")));
  }
}
