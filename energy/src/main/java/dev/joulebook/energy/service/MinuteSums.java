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
import java.util.HashSet;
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

  /** Whose work it was, what came of it, and its sums. */
  record Part(String tenant, WorkOutcome outcome, Sums sums) {}

  final LatencyTallies latencies = LatencyTallies.exactUpTo(MOST_EXACT);

  /** By tenant, and then by the outcome's place. */
  private Map<String, Sums[]> tenants = new HashMap<>();

  private int size;

  @SuppressWarnings("EnumOrdinal") // This is done for every call.
  Sums of(String tenant, WorkOutcome outcome) {
    Sums[] own = outcomesOf(tenant);
    if (own[outcome.ordinal()] == null) {
      own[outcome.ordinal()] = new Sums();
      size++;
    }
    return own[outcome.ordinal()];
  }

  private Sums[] outcomesOf(String tenant) {
    Sums[] own = tenants.get(tenant);
    if (own == null) {
      own = new Sums[OUTCOMES.size()];
      tenants.put(tenant, own);
    }
    return own;
  }

  /**
   * The parts of these tenants, in their order, so that shares of them add up the same each time.
   */
  List<Part> parts(Collection<String> inOrder) {
    List<Part> parts = new ArrayList<>(size);
    for (String tenant : inOrder) {
      Sums[] own = tenants.get(tenant);
      for (int i = 0; own != null && i < own.length; i++) {
        if (own[i] != null) {
          parts.add(new Part(tenant, OUTCOMES.get(i), own[i]));
        }
      }
    }
    return parts;
  }

  private List<Part> parts() {
    return parts(tenants.keySet());
  }

  int size() {
    return size;
  }

  /** In order. */
  static List<String> tenantsOf(Collection<MinuteSums> minutes) {
    Set<String> names = new HashSet<>();
    minutes.forEach(minute -> names.addAll(minute.tenants.keySet()));
    return names.stream().sorted().toList();
  }

  /**
   * In Avro's encoding: the number of parts, each one's tenant, outcome and sums, and the tallies.
   */
  byte[] packed() {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream(48 * (size + 1));
    Encoder out = EncoderFactory.get().binaryEncoder(bytes, null);
    try {
      out.writeInt(size);
      for (Map.Entry<String, Sums[]> tenant : tenants.entrySet()) {
        Sums[] own = tenant.getValue();
        for (int outcome = 0; outcome < own.length; outcome++) {
          if (own[outcome] != null) {
            out.writeString(tenant.getKey());
            out.writeEnum(outcome);
            own[outcome].write(out);
          }
        }
      }
      latencies.write(out);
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
        Sums[] own = outcomesOf(in.readString());
        int outcome = in.readEnum();
        if (own[outcome] == null) {
          own[outcome] = Sums.read(in);
          size++;
        } else {
          own[outcome].add(Sums.read(in));
        }
      }
      latencies.add(LatencyTallies.read(in));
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
    for (MinuteSums minute : minutes) {
      for (Part part : minute.parts()) {
        sizes.computeIfAbsent(part.tenant, unused -> new Sums()).add(part.sums);
      }
    }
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
      List<Part> all = minute.parts();
      minute.tenants = new HashMap<>();
      minute.size = 0;
      for (Part part : all) {
        minute
            .of(kept.contains(part.tenant) ? part.tenant : ServiceHour.OTHER, part.outcome)
            .add(part.sums);
      }
    }
  }
}
