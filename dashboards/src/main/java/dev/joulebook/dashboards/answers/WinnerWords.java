package dev.joulebook.dashboards.answers;

import static java.util.stream.Collectors.joining;

import dev.joulebook.dashboards.labels.CurveLabels;
import dev.joulebook.model.Words;
import java.util.ArrayList;
import java.util.List;

/** A curve's best points in sentences, and what weakens their claim. */
record WinnerWords(AnsweredQuery points, AnsweredQuery winners, CurveLabels labels) {
  String verdict() {
    if (winners.all().isEmpty()) {
      List<Row> meeting = points.where(row -> row.is("meets_slo") && row.is("complete"));
      if (meeting.isEmpty()) {
        return "No complete measured point is known to meet the SLO.";
      }
      return meeting.stream().allMatch(row -> row.is("overloaded"))
          ? "No point can be named best, because none that meets the SLO kept up with its arrivals; measure a lower rate."
          : "No point can be named best, because these runs declare different limits, mix token lengths or lack token counts.";
    }
    List<String> sentences = new ArrayList<>();
    for (String title : winners.distinct("title")) {
      List<Row> best = winners.where("title", title);
      Row first = best.get(0);
      sentences.add(
          "  %s %s %s%s: %s %s%s."
              .formatted(
                  best.stream().map(row -> row.text("label")).collect(joining(" and ")),
                  best.size() > 1 ? "tie as" : "is",
                  title,
                  first.framed(" at ", "boundary", ""),
                  first.text("value"),
                  first.text("unit"),
                  first.is("unrepeated") ? " (unrepeated)" : ""));
    }
    return "Of the measured points that meet the SLO:\n" + String.join("\n", sentences);
  }

  List<String> notes() {
    List<String> notes = new ArrayList<>();
    List<String> behind =
        points.where(row -> row.is("overloaded") && !row.isNot("meets_slo")).stream()
            .map(row -> "%s (%s/s done)".formatted(row.text("label"), row.text("tasks_per_s")))
            .toList();
    if (!behind.isEmpty()) {
      notes.add(
          "A point that fell behind its arrivals cannot be kept up, and never wins: "
              + Words.some(behind)
              + ".");
    }
    if (!winners.where(row -> row.is("unrepeated")).isEmpty()) {
      notes.add(
          "An unrepeated winner rests on a single run, whose variation is unknown; bench --repeat measures it.");
    }
    winners
        .distinct("note")
        .forEach(
            note -> notes.add("The fastest is in doubt, because " + labels.reword(note) + "."));
    return notes;
  }
}
