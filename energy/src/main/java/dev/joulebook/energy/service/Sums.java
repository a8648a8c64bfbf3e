package dev.joulebook.energy.service;

import dev.joulebook.model.result.CallSums.InFlight;
import java.io.IOException;
import java.util.Arrays;
import org.apache.avro.io.Decoder;
import org.apache.avro.io.Encoder;
import org.jspecify.annotations.Nullable;

/** A total for each {@link Sum}. */
@SuppressWarnings("EnumOrdinal") // An EnumMap would box each of them for every call.
final class Sums {
  private static final int COUNT = Sum.values().length;

  /** The place of what each usually equals. */
  private static final int[] USUALLY =
      Arrays.stream(Sum.values())
          .mapToInt(sum -> sum.usually == null ? COUNT : sum.usually.ordinal())
          .toArray();

  /** And a last one that stays 0. */
  private final double[] totals = new double[COUNT + 1];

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

  /** A bit for each total that is not as {@link Sum#usually}, and then those. */
  void write(Encoder out) throws IOException {
    int unusual = 0;
    for (int i = 0; i < COUNT; i++) {
      unusual |= totals[i] == totals[USUALLY[i]] ? 0 : 1 << i;
    }
    out.writeInt(unusual);
    for (int left = unusual; left != 0; left &= left - 1) {
      FixedPoint.write(totals[Integer.numberOfTrailingZeros(left)], out);
    }
  }

  static Sums read(Decoder in) throws IOException {
    Sums sums = new Sums();
    int unusual = in.readInt();
    for (int i = 0; i < COUNT; i++) {
      sums.totals[i] = (unusual & 1 << i) == 0 ? sums.totals[USUALLY[i]] : FixedPoint.read(in);
    }
    return sums;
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
