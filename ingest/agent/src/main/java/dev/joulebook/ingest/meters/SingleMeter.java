package dev.joulebook.ingest.meters;

import dev.joulebook.model.Words;
import dev.joulebook.model.event.Boundary;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A device that is one meter, at the wall unless its entry says otherwise. */
abstract class SingleMeter implements Device {
  private final String name;
  private final Boundary boundary;

  SingleMeter(SourceConfig entry, String name) {
    this.name = name;
    boundary = entry.boundary() == null ? Boundary.WALL : Boundary.named(entry.boundary());
  }

  @Override
  public final List<Reading> expected() {
    return reading(null, null, 0);
  }

  final List<Reading> reading(
      @Nullable Double watts, @Nullable Double energy, double joulesPerUnit) {
    return List.of(
        Reading.of(name, boundary, watts, energy == null ? null : energy * joulesPerUnit));
  }

  /** The one channel of a device, or the one that the entry chose: others may feed other things. */
  static <T> T channel(List<T> channels, @Nullable Long chosen, Endpoint endpoint)
      throws DeviceException {
    if (channels.isEmpty()) {
      throw endpoint.fault("reports no power; check that the device has a meter");
    }
    if (chosen == null ? channels.size() > 1 : chosen >= channels.size()) {
      throw endpoint.fault(
          "has %s; add an entry with channel (from 0) for each that feeds this host"
              .formatted(Words.count(channels.size(), "channel")));
    }
    return channels.get(chosen == null ? 0 : chosen.intValue());
  }
}
