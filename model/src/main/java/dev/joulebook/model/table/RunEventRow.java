package dev.joulebook.model.table;

import dev.joulebook.model.event.EventReader;
import dev.joulebook.model.event.EventWriter;
import dev.joulebook.model.event.RunFact;

/** A {@link RunFact} as stored: its wire form, so that new keys and types need no new columns. */
public record RunEventRow(String run, String type, int version, String event) {
  public static RunEventRow of(RunFact fact) {
    return new RunEventRow(
        fact.run(), EventWriter.type(fact), fact.version(), EventWriter.line(fact));
  }

  public RunFact fact() {
    return (RunFact) EventReader.read(event);
  }
}
