package dev.joulebook.model.event;

/** An event about one run, other than a request. */
public sealed interface RunFact extends Event
    permits RunDeclaration, RunEnd, Verdict, Totals, ReportedFigure, ProducerFlag, Frozen {
  String run();

  /** Among events of one identity, the highest version wins. */
  int version();
}
