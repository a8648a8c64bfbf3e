package dev.joulebook.ingest.importing.otlp;

import static java.util.Objects.requireNonNullElse;

import dev.joulebook.ingest.importing.calls.Attributes;
import dev.joulebook.ingest.importing.calls.CallMapping;
import dev.joulebook.ingest.importing.calls.Vocabulary;
import dev.joulebook.ingest.importing.calls.Vocabulary.Term;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Decides whether an evaluation is a pass or a failure. */
final class Evaluations {
  static final String EVENT = "gen_ai.evaluation.result";

  private final CallMapping mapping;
  private final Term name;
  private final Term score;
  private final Term label;

  Evaluations(CallMapping mapping, Vocabulary names) {
    this.mapping = mapping;
    name = names.term("gen_ai.evaluation.name");
    score = names.term("gen_ai.evaluation.score.value");
    label = names.term("gen_ai.evaluation.score.label");
  }

  boolean isIn(Attributes values) {
    return values.has(score) || values.has(label);
  }

  /** The user's threshold outranks a label, and a label a score. Null where none decides. */
  @Nullable Boolean passed(Attributes values) {
    Double value = values.number(score);
    String which = requireNonNullElse(values.text(name), "");
    Double least = mapping.passAtLeast().get(which);
    Double most = mapping.passAtMost().get(which);
    if (value != null && (least != null || most != null)) {
      return (least == null || value >= least) && (most == null || value <= most);
    }
    return switch (requireNonNullElse(values.text(label), "").toLowerCase(Locale.ROOT)) {
      case "pass",
          "passed",
          "success",
          "correct",
          "relevant",
          "good",
          "factual",
          "safe",
          "non-toxic" ->
          true;
      case "fail",
          "failed",
          "failure",
          "incorrect",
          "irrelevant",
          "not_relevant",
          "bad",
          "hallucinated",
          "unsafe",
          "toxic" ->
          false;
      default -> (value != null && (value == 0 || value == 1)) ? (Boolean) (value == 1) : null;
    };
  }
}
