package dev.joulebook.ingest.importing;

import dev.joulebook.model.BadInputException;
import dev.joulebook.model.Words;
import dev.joulebook.model.event.PowerSample;
import dev.joulebook.model.table.ArchiveIndex;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;

/**
 * Names the meter of logs that name none. Two such logs of one host and boundary are one meter
 * where they follow each other or agree, and two meters where they differ over the same time:
 * mixing two meters, or adding one to itself, would each give a wrong figure with no sign.
 */
final class MeterNames {
  private MeterNames() {}

  static void stage(Staging staging, ArchiveIndex archive) {
    for (PowerLog log : staging.unnamedMeters()) {
      String meter = name(log, staging.unnamedMeters(), archive);
      log.samples().forEach(sample -> staging.context().add(sample.renamed(sample.host(), meter)));
    }
  }

  private static String name(PowerLog log, List<PowerLog> all, ArchiveIndex archive) {
    PowerSample first = log.samples().get(0);
    List<PowerLog> rivals =
        all.stream()
            .filter(other -> other.samples().get(0).host().equals(first.host()))
            .filter(other -> other.samples().get(0).boundary() == first.boundary())
            .filter(other -> differ(log.samples(), other.samples()))
            .toList();
    if (rivals.stream().anyMatch(other -> other.file().name().equals(log.file().name()))) {
      throw clash(log, "another file of this import");
    }
    String name =
        rivals.isEmpty()
            ? first.boundary().label()
            : log.file().name().replaceFirst("(?<=.)\\.\\w+$", "");
    Span span = Span.of(log.samples());
    // Wider than the log, so that a slower meter shows on both sides of it.
    Span around = span.widened(PowerSample.REACH_NANOS);
    Map<String, List<PowerSample>> stored =
        archive.readings(first.host(), first.boundary(), around.start(), around.end()).stream()
            .collect(Collectors.groupingBy(PowerSample::meter, TreeMap::new, Collectors.toList()));
    for (Map.Entry<String, List<PowerSample>> meter : stored.entrySet()) {
      if (overlap(log.samples(), meter.getValue()).size() >= 2
          && !differ(log.samples(), meter.getValue())) {
        return meter.getKey();
      }
    }
    for (Map.Entry<String, List<PowerSample>> meter : stored.entrySet()) {
      if (differ(log.samples(), meter.getValue())) {
        throw clash(log, "the stored meter " + Words.quote(meter.getKey()));
      }
    }
    return name;
  }

  /** Whether both have readings over some time, and neither's are among the other's. */
  private static boolean differ(List<PowerSample> one, List<PowerSample> other) {
    Set<String> mine = overlap(one, other);
    Set<String> theirs = overlap(other, one);
    return !mine.containsAll(theirs) && !theirs.containsAll(mine);
  }

  private static Set<String> overlap(List<PowerSample> readings, List<PowerSample> other) {
    Span span = Span.of(other);
    return readings.stream()
        .filter(each -> span.contains(each.sampledAt()))
        .map(each -> each.sampledAt() + " " + each.watts() + " " + each.joulesTotal())
        .collect(Collectors.toSet());
  }

  private static BadInputException clash(PowerLog log, String other) {
    return new BadInputException(
        "%s: names no meter, and %s has other readings for the same host and time; name this one with --meter (a new name is added to the other)"
            .formatted(log.file(), other));
  }
}
