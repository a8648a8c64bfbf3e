package dev.joulebook.energy.service;

import java.io.IOException;
import org.apache.avro.io.Decoder;
import org.apache.avro.io.Encoder;

/**
 * Rounds amounts to a binary fraction. Doubles of that kind add up exactly to over eight billion,
 * so a sum does not depend on the order of its terms, or on how they were spread over tasks.
 */
final class FixedPoint {
  private static final double STEPS = 1 << 20;

  /** Stands before an amount that is written as a double. */
  private static final long OTHER = -1;

  private FixedPoint() {}

  static double nearest(double amount) {
    return Math.rint(amount * STEPS) / STEPS;
  }

  /** Never 0, however small the amount. */
  static double positive(double amount) {
    return Math.max(1 / STEPS, nearest(amount));
  }

  /** Loses nothing. A count is written as itself, and a fraction as its steps below -1. */
  static void write(double amount, Encoder out) throws IOException {
    int count = (int) amount;
    long steps = (long) (amount * STEPS);
    if (count == amount && count >= 0) {
      out.writeLong(count);
    } else if (steps > 0 && steps < 1L << 53 && steps / STEPS == amount) {
      out.writeLong(OTHER - steps);
    } else {
      out.writeLong(OTHER);
      out.writeDouble(amount);
    }
  }

  static double read(Decoder in) throws IOException {
    long code = in.readLong();
    return code >= 0 ? (double) code : code == OTHER ? in.readDouble() : (OTHER - code) / STEPS;
  }
}
