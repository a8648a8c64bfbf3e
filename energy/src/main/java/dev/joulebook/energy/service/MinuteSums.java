package dev.joulebook.energy.service;

import dev.joulebook.model.result.CallSums;
import dev.joulebook.model.result.ServiceHour;
import dev.joulebook.model.result.WorkOutcome;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.avro.io.Decoder;
import org.apache.avro.io.DecoderFactory;
import org.apache.avro.io.Encoder;
import org.apache.avro.io.EncoderFactory;

/** One minute of a service's traffic, by tenant and outcome. */
final class MinuteSums {
  /** Up to this many latencies of a minute are kept exactly. */
  private static final int MOST_EXACT = 8192;

  /** Stored rows hold an outcome as its place here. */
  private static final List<WorkOutcome> OUTCOMES = List.of(WorkOutcome.values());

  /** Whose work it was, and what came of it. */
  record Key(String tenant, WorkOutcome outcome) implements Comparable<Key> {
    @Override
    public int compareTo(Key other) {
      int order = tenant.compareTo(other.tenant);
      return order != 0 ? order : outcome.compareTo(other.outcome);
    }
  }

  final LatencyTallies latencies = LatencyTallies.exactUpTo(MOST_EXACT);
  private Map<Key, Sums> parts = new HashMap<>();

  Sums of(String tenant, WorkOutcome outcome) {
    return parts.computeIfAbsent(new Key(tenant, outcome), unused -> new Sums());
  }

  /** In a fixed order, so that shares of them add up the same each time. */
  List<Map.Entry<Key, Sums>> parts() {
    List<Map.Entry<Key, Sums>> sorted = new ArrayList<>(parts.entrySet());
    sorted.sort(Map.Entry.comparingByKey());
    return sorted;
  }

  int size() {
    return parts.size();
  }

  /**
   * In Avro's encoding: the number of parts, each one's tenant, outcome and sums, and the tallies.
   */
  byte[] packed() {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream(128 * (parts.size() + 1));
    Encoder out = EncoderFactory.get().binaryEncoder(bytes, null);
    try {
      out.writeInt(parts.size());
      for (Map.Entry<Key, Sums> part : parts()) {
        out.writeString(part.getKey().tenant());
        out.writeEnum(OUTCOMES.indexOf(part.getKey().outcome()));
        part.getValue().write(out);
      }
      for (LatencyTally tally : latencies.all()) {
        tally.write(out);
      }
      out.flush();
    } catch (IOException impossible) {
      throw new UncheckedIOException(impossible);
    }
    return bytes.toByteArray();
  }

  void add(CallSums row) {
    Decoder in = DecoderFactory.get().binaryDecoder(row.packed(), null);
    try {
      for (int left = in.readInt(); left > 0; left--) {
        of(in.readString(), OUTCOMES.get(in.readEnum())).addWritten(in);
      }
      for (LatencyTally tally : latencies.all()) {
        tally.addWritten(in);
      }
    } catch (IOException cutShort) {
      throw new UncheckedIOException(cutShort);
    }
  }

  /** Puts all but the largest tenants of these minutes together, as {@link ServiceHour#OTHER}. */
  static void keepLargestTenants(Collection<MinuteSums> minutes) {
    if (minutes.stream().mapToInt(MinuteSums::size).sum() <= ServiceHour.MOST_TENANTS) {
      return;
    }
    Map<String, Sums> sizes = new HashMap<>();
    minutes.forEach(
        minute ->
            minute.parts.forEach(
                (key, sums) ->
                    sizes.computeIfAbsent(key.tenant(), unused -> new Sums()).add(sums)));
    sizes.remove(ServiceHour.OTHER);
    if (sizes.size() <= ServiceHour.MOST_TENANTS) {
      return;
    }
    // By fixed weights, so that declaring others does not change who is named.
    Set<String> kept =
        sizes.entrySet().stream()
            .sorted(
                Comparator.comparingDouble(
                        (Map.Entry<String, Sums> each) ->
                            -ServiceHour.Weights.ASSUMED.of(each.getValue().inFlight()))
                    .thenComparing(Map.Entry::getKey))
            .limit(ServiceHour.MOST_TENANTS)
            .map(Map.Entry::getKey)
            .collect(Collectors.toSet());
    for (MinuteSums minute : minutes) {
      Map<Key, Sums> all = minute.parts;
      minute.parts = new HashMap<>();
      all.forEach(
          (key, sums) ->
              minute
                  .of(kept.contains(key.tenant()) ? key.tenant() : ServiceHour.OTHER, key.outcome())
                  .add(sums));
    }
  }
}
