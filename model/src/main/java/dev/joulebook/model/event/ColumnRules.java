package dev.joulebook.model.event;

import dev.joulebook.model.BadInputException;
import dev.joulebook.model.Fingerprint;
import dev.joulebook.model.table.ColumnVector;
import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Does to {@link EventColumns}, a column at a time, what {@link Request#complete} and {@link
 * Call#complete} do to one event. {@code EventColumnsTest} holds the two ways equal.
 */
final class ColumnRules {
  private final EventColumns columns;
  private final @Nullable BadInputException[] faults;

  private ColumnRules(EventColumns columns) {
    this.columns = columns;
    faults = new BadInputException[columns.size()];
  }

  /** Gives each value its one spelling. Returns each row's first fault, or null for a good one. */
  static @Nullable BadInputException[] check(EventColumns columns) {
    ColumnRules rules = new ColumnRules(columns);
    for (EventField field : columns.schema().readingOrder()) {
      rules.read(field, columns.vector(field.position()));
    }
    rules.dropOwnTasks();
    rules.inferStatuses();
    rules.checkRows();
    return rules.faults;
  }

  /** Fills in the columns that no producer sends. Call it after {@link #check}. */
  static void compute(EventColumns columns) {
    boolean calls = columns.type() == Call.class;
    long[] states = new long[columns.size()];
    Arrays.fill(states, new Fingerprint().value());
    int place = 0;
    for (int position : calls ? Call.HASHED : Request.HASHED) {
      hash(columns.vector(position), ++place, states);
    }
    ColumnVector fingerprints = columns.vector("fingerprint");
    fingerprints.truncate(0);
    fingerprints.reserve(states.length);
    for (long state : states) {
      fingerprints.addNumber(state);
    }
    if (calls) {
      columns.vector("revision").setEntry(0, 0);
      columns.vector("repeated").setEntry(0, false);
    }
  }

  private static void hash(ColumnVector vector, int place, long[] states) {
    if (vector.isNullThroughout()) {
      return;
    } else if (vector.isNumeric()) {
      for (int row = 0; row < states.length; row++) {
        if (!vector.isNull(row)) {
          states[row] = Fingerprint.next(states[row], place, vector.number(row));
        }
      }
    } else {
      for (int row = 0; row < states.length; row++) {
        states[row] = Fingerprint.next(states[row], place, vector.object(row));
      }
    }
  }

  private void read(EventField field, ColumnVector vector) {
    for (int entry = 0, entries = vector.entries(); entry < entries; entry++) {
      if (vector.isNumeric() && !vector.isNull(entry) && field.isPlain(vector.number(entry))) {
        continue;
      }
      Object sent = vector.get(entry);
      if (sent instanceof String text && field.isPlain(text)) {
        continue;
      }
      try {
        vector.setEntry(entry, field.readValue(sent));
      } catch (BadInputException fault) {
        for (int row = entry; row < (vector.isUniform() ? faults.length : entry + 1); row++) {
          faults[row] = faults[row] == null ? fault : faults[row];
        }
      }
    }
  }

  private void dropOwnTasks() {
    ColumnVector ids = columns.vector("id");
    ColumnVector tasks = columns.vector("task");
    for (int row = 0; row < faults.length && !tasks.isNullThroughout(); row++) {
      if (Objects.equals(ids.object(row), tasks.object(row))) {
        tasks.set(row, null);
      }
    }
  }

  private void inferStatuses() {
    ColumnVector statuses = columns.vector("status");
    ColumnVector errors = columns.vector("error");
    for (int row = 0; row < faults.length; row++) {
      if (statuses.isNull(row)) {
        statuses.set(row, CallFields.inferredStatus(errors.get(row)));
      }
    }
  }

  private void checkRows() {
    boolean calls = columns.type() == Call.class;
    ColumnVector sentAt = columns.vector("sent_at");
    ColumnVector firstTokenAt = columns.vector("first_token_at");
    ColumnVector endedAt = columns.vector("ended_at");
    ColumnVector step = columns.vector("step");
    ColumnVector steps = columns.vector("steps");
    ColumnVector own = columns.vector(calls ? "weight" : "chunk_gaps_us");
    for (int row = 0; row < faults.length; row++) {
      try {
        if (faults[row] == null) {
          long sent = sentAt.number(row);
          long ended = endedAt.number(row);
          CallFields.checkOrder(
              sent, firstTokenAt.isNull(row) ? sent : firstTokenAt.number(row), ended);
          if (calls) {
            CallFields.checkTraffic(Double.longBitsToDouble(own.number(row)), sent, ended);
          }
          CallFields.checkStep((int) step.number(row), (Integer) steps.get(row));
          if (!calls && own.object(row) instanceof int[] gaps) {
            Request.checkGaps(gaps);
            if (gaps.length == 0) {
              own.set(row, null);
            }
          }
        }
      } catch (BadInputException fault) {
        faults[row] = fault;
      }
    }
  }
}
