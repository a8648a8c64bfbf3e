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

  /** Stands before an amount that is not a count. */
  private static final int FRACTION = -1;

  private FixedPoint() {}

  static double nearest(double amount) {
    return Math.rint(amount * STEPS) / STEPS;
  }

  /** Never 0, however small the amount. */
  static double positive(double amount) {
    return Math.max(1 / STEPS, nearest(amount));
  }

  /** Loses nothing. Most amounts are small counts, which take a byte or two. */
  static void write(double amount, Encoder out) throws IOException {
    int count = (int) amount;
    if (count == amount && count >= 0) {
      out.writeInt(count);
    } else {
      out.writeInt(FRACTION);
      out.writeDouble(amount);
    }
  }

  static double read(Decoder in) throws IOException {
    int count = in.readInt();
    return count == FRACTION ? in.readDouble() : count;
  }
}
