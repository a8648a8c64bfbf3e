package dev.joulebook.ingest.importing.power;

import dev.joulebook.ingest.text.Tree;
import dev.joulebook.model.BadInputException;
import dev.joulebook.model.Json;
import dev.joulebook.model.Words;
import java.util.List;
import java.util.Optional;

/** A reply's own word that it lacks data, as when one of the stores behind the server is down. */
record PrometheusWarning(long line, String text) {
  /** {@code infos} are advice on the query, and say nothing of the data. */
  static Optional<PrometheusWarning> of(Tree reply, long line) {
    List<?> warnings = Json.elements(reply.values().get("warnings")).orElse(List.of());
    if (!warnings.isEmpty()) {
      return Optional.of(new PrometheusWarning(line, "the warning " + quote(warnings.get(0))));
    }
    if (isError(reply)) {
      return Optional.of(
          new PrometheusWarning(line, "the error " + quote(String.valueOf(reply.text("error")))));
    }
    // VictoriaMetrics says it this way.
    return "true".equals(reply.text("isPartial"))
        ? Optional.of(new PrometheusWarning(line, "isPartial"))
        : Optional.empty();
  }

  static boolean isError(Tree reply) {
    return "error".equals(reply.text("status"));
  }

  /**
   * For a file with that many such replies, of which this is the first; {@code when} may be empty.
   */
  BadInputException fault(int replies, String when) {
    return new BadInputException(
        "Prometheus's answer is partial (%s%s), so samples or whole meters may be missing%s; fetch that time again once the server is whole"
            .formatted(
                replies > 1 ? replies + " replies, the first with " : "it has ", text, when));
  }

  private static String quote(Object text) {
    return "'" + Words.shorten(String.valueOf(text), 200).replaceAll("\\p{Cntrl}", " ") + "'";
  }
}
