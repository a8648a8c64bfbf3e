package dev.joulebook.dashboards.answers;

import dev.joulebook.dashboards.labels.CurveLabels;
import dev.joulebook.warehouse.Database;
import java.util.ArrayList;
import java.util.List;

/** Adds to a curve what limits its throughput, and why its points miss the SLO. */
final class CurveExplanation {
  private CurveExplanation() {}

  static Answer addTo(
      Answer curve, CurveLabels labels, Database database, CurveAnswer.Options options) {
    Answer.Part all = curve.part("points");
    AnsweredQuery points =
        new AnsweredQuery(
            all.query(), all.rows(), all.rows().named().stream().map(Row::new).toList());
    String speed = options.speed() == CurveAnswer.Speed.SYSTEM ? null : options.speed().label();
    List<Answer.Part> parts = new ArrayList<>(curve.parts());
    parts.add(new SloMisses(database, points, options.judging(), speed).part(labels));
    List<String> sentences = new ArrayList<>(List.of(curve.verdict()));
    if (options.axis() == null) {
      sentences.addAll(ThroughputLimit.of(database, points, labels));
    }
    return new Answer(
        curve.title(),
        parts,
        curve.main(),
        String.join("\n", sentences),
        curve.notes(),
        curve.failed());
  }
}
