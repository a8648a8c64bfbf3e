package dev.joulebook.energy.service;

import dev.joulebook.model.result.CallSums.InFlight;
import java.io.IOException;
import org.apache.avro.io.Decoder;
import org.apache.avro.io.Encoder;
import org.jspecify.annotations.Nullable;

/** A total for each {@link Sum}. */
@SuppressWarnings("EnumOrdinal") // An EnumMap would box each of them for every call.
final class Sums {
  private static final int COUNT = Sum.values().length;

  private final double[] totals = new double[COUNT];

  double get(Sum sum) {
    return totals[sum.ordinal()];
  }

  void add(Sum sum, double amount) {
    totals[sum.ordinal()] += amount;
  }

  void add(Sums more) {
    for (int i = 0; i < COUNT; i++) {
      totals[i] += more.totals[i];
    }
  }

  /** A bit for each total that is not 0, and then those. */
  void write(Encoder out) throws IOException {
    int present = 0;
    for (int i = 0; i < COUNT; i++) {
      present |= totals[i] == 0 ? 0 : 1 << i;
    }
    out.writeInt(present);
    for (int left = present; left != 0; left &= left - 1) {
      FixedPoint.write(totals[Integer.numberOfTrailingZeros(left)], out);
    }
  }

  void addWritten(Decoder in) throws IOException {
    for (int left = in.readInt(); left != 0; left &= left - 1) {
      totals[Integer.numberOfTrailingZeros(left)] += FixedPoint.read(in);
    }
  }

  InFlight inFlight() {
    return new InFlight(
        get(Sum.UNCACHED_TOKENS_IN_FLIGHT),
        get(Sum.CACHED_TOKENS_IN_FLIGHT),
        get(Sum.OUTPUT_TOKENS_IN_FLIGHT),
        get(Sum.SECONDS_IN_FLIGHT));
  }

  @Nullable Double good() {
    return get(Sum.UNJUDGED_CALLS) > 0 ? null : get(Sum.GOOD_CALLS);
  }

  @Nullable Double successful() {
    return get(Sum.UNJUDGED_TASKS) > 0 ? null : get(Sum.SUCCESSFUL_TASKS);
  }

  @Nullable Double usefulTokens() {
    return get(Sum.UNJUDGED_TASKS) > 0 || get(Sum.TASKS_WITHOUT_TOKENS) > 0
        ? null
        : get(Sum.USEFUL_TOKENS);
  }
}
