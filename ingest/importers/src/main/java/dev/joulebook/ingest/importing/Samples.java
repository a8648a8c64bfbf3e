package dev.joulebook.ingest.importing;

import static java.util.Objects.requireNonNullElse;

import dev.joulebook.ingest.importing.power.NvidiaSmi;
import dev.joulebook.model.event.Boundary;
import dev.joulebook.model.event.PowerSample;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Readings in the order given, of which all but the last few hundred are on disk. */
final class Samples {
  private static final int SAMPLE_BYTES = 4 + 8 + 8 + 8;
  private static final int SAMPLES_IN_MEMORY = 512;

  /** All of a reading but its time and values. */
  private record Kind(
      String host,
      String meter,
      Boundary boundary,
      boolean watts,
      boolean joules,
      @Nullable String source,
      int version,
      @Nullable Long clockSkewMs,
      @Nullable Double refreshS,
      @Nullable Integer gpuIndex) {}

  private final SpillFile shelf;
  private final List<Kind> kinds = new ArrayList<>();
  private final Map<Kind, Integer> kindNumbers = new HashMap<>();
  private final List<SpillFile.Place> shelved = new ArrayList<>();
  private final ByteBuffer recent = ByteBuffer.allocate(SAMPLES_IN_MEMORY * SAMPLE_BYTES);
  private long size;
  private long start = Long.MAX_VALUE;
  private long end = Long.MIN_VALUE;

  Samples(SpillFile shelf) {
    this.shelf = shelf;
  }

  void add(PowerSample sample) {
    Kind kind =
        new Kind(
            sample.host(),
            sample.meter(),
            sample.boundary(),
            sample.watts() != null,
            sample.joulesTotal() != null,
            sample.source(),
            sample.version(),
            sample.clockSkewMs(),
            sample.refreshS(),
            sample.gpuIndex());
    int number = kindNumbers.computeIfAbsent(kind, unused -> kinds.size());
    if (number == kinds.size()) {
      kinds.add(kind);
    }
    if (!recent.hasRemaining()) {
      shelved.add(shelf.put(recent.flip()));
      recent.clear();
    }
    recent
        .putInt(number)
        .putLong(sample.sampledAt())
        .putDouble(requireNonNullElse(sample.watts(), 0.0))
        .putDouble(requireNonNullElse(sample.joulesTotal(), 0.0));
    size++;
    start = Math.min(start, sample.sampledAt());
    end = Math.max(end, sample.sampledAt());
  }

  void forEach(Consumer<PowerSample> visitor) {
    shelved.forEach(place -> visit(shelf.get(place), visitor));
    visit(recent.duplicate().flip(), visitor);
  }

  long size() {
    return size;
  }

  Span span() {
    return new Span(start, end);
  }

  SortedSet<String> hosts() {
    return kinds.stream().map(Kind::host).collect(Collectors.toCollection(TreeSet::new));
  }

  /** The boundary and name of each meter that is named but has no host. */
  Set<List<String>> metersWithoutHost() {
    return kinds.stream()
        .filter(kind -> kind.host().equals(Intake.UNNAMED) && !kind.meter().equals(Intake.UNNAMED))
        .filter(kind -> kind.source() == null && !NvidiaSmi.isUuid(kind.meter()))
        .map(kind -> List.of(kind.boundary().label(), kind.meter()))
        .collect(Collectors.toSet());
  }

  Set<Boundary> boundaries() {
    return kinds.stream().map(Kind::boundary).collect(Collectors.toSet());
  }

  private void visit(ByteBuffer bytes, Consumer<PowerSample> visitor) {
    while (bytes.hasRemaining()) {
      Kind kind = kinds.get(bytes.getInt());
      long sampledAt = bytes.getLong();
      Double watts = bytes.getDouble();
      Double joules = bytes.getDouble();
      visitor.accept(
          new PowerSample(
              kind.host(),
              kind.meter(),
              kind.boundary(),
              sampledAt,
              kind.watts() ? watts : null,
              kind.joules() ? joules : null,
              kind.source(),
              kind.version(),
              kind.clockSkewMs(),
              kind.refreshS(),
              kind.gpuIndex()));
    }
  }
}
