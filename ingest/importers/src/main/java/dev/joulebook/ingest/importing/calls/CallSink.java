package dev.joulebook.ingest.importing.calls;

import dev.joulebook.model.BadInputException;
import dev.joulebook.model.event.Event;

/** Takes what a reader makes of spans or of a log. Nothing that it is given quotes the input. */
public interface CallSink {
  void accept(Event event);

  /** For all but {@link Tally#REJECTED}. */
  void count(Tally tally);

  void reject(BadInputException fault);

  /** Says on which line the next record begins, where the input has lines. */
  void atLine(long number);
}
