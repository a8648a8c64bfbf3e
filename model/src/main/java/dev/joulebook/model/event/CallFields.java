package dev.joulebook.model.event;

import dev.joulebook.model.BadInputException;
import dev.joulebook.model.Times;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The rules that requests, calls and spans share. */
final class CallFields {
  static final int LONGEST_ERROR = 500;

  /** A longer one is likely a wrong clock or unit, and would take a share of every minute. */
  private static final long LONGEST_NANOS = Times.DAY;

  private static final double MOST_WEIGHT = 1e6;

  private CallFields() {}

  static void inferStatus(EventSchema.Values values) {
    if (values.get("status") == null) {
      values.set("status", inferredStatus(values.get("error")));
    }
  }

  /** Read as ok, one that carries an error would count as a success. */
  static Status inferredStatus(@Nullable Object error) {
    return error == null ? Status.OK : Status.ERROR;
  }

  /** One that names itself as its task is the same as one that names none. */
  static void dropOwnTask(EventSchema.Values values) {
    if (Objects.equals(values.get("id"), values.get("task"))) {
      values.set("task", null);
    }
  }

  static void checkStep(int step, @Nullable Integer steps) {
    if (steps != null && step >= steps) {
      throw new BadInputException("step is not below steps; steps count from 0");
    }
  }

  /** Where no token came, give {@code sentAt} for it. */
  static void checkOrder(long sentAt, long firstTokenAt, long endedAt) {
    if (endedAt < sentAt) {
      throw new BadInputException("ended_at is before sent_at; take both from one clock");
    }
    if (firstTokenAt < sentAt || firstTokenAt > endedAt) {
      throw new BadInputException(
          "first_token_at is not between sent_at and ended_at; leave it out if no token came");
    }
  }

  /** For production traffic. */
  static void check(double weight, long sentAt, @Nullable Long firstTokenAt, long endedAt) {
    checkOrder(sentAt, firstTokenAt == null ? sentAt : firstTokenAt, endedAt);
    checkTraffic(weight, sentAt, endedAt);
  }

  static void checkTraffic(double weight, long sentAt, long endedAt) {
    if (endedAt - sentAt > LONGEST_NANOS) {
      throw new BadInputException("it lasts over a day; check the units of sent_at and ended_at");
    }
    if (!(weight >= 1 && weight <= MOST_WEIGHT)) {
      throw new BadInputException(
          "weight is %s; give the calls that it stands for, from 1 to a million".formatted(weight));
    }
  }
}
