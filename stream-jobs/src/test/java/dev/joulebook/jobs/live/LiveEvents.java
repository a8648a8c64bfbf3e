package dev.joulebook.jobs.live;

import dev.joulebook.energy.live.Signals;
import dev.joulebook.model.Times;
import dev.joulebook.model.event.Boundary;
import dev.joulebook.model.event.Event;
import dev.joulebook.model.event.EventReader;
import dev.joulebook.model.event.PowerSample;
import dev.joulebook.model.live.Signal;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Events for the live job, with times in seconds from a fixed start. */
final class LiveEvents {
  private static final long START = 1_772_445_600L * Times.SECOND;

  final List<Event> events = new ArrayList<>();

  static long at(double seconds) {
    return START + Math.round(seconds * 1e9);
  }

  static long ms(double seconds) {
    return at(seconds) / Times.MILLISECOND;
  }

  LiveEvents add(String fields) {
    events.add(EventReader.read(("{" + fields + "}").replace('\'', '"')));
    return this;
  }

  LiveEvents request(String id, double sent, double end, String more) {
    return request("r", id, sent, end, more);
  }

  LiveEvents request(String run, String id, double sent, double end, String more) {
    return add(
        "'type':'request','run':'%s','id':'%s','sent_at':%d,'ended_at':%d%s"
            .formatted(run, id, at(sent), at(end), more.isEmpty() ? "" : "," + more));
  }

  LiveEvents reading(
      String host,
      String meter,
      Boundary boundary,
      double second,
      @Nullable Double watts,
      @Nullable Double joules) {
    events.add(new PowerSample(host, meter, boundary, at(second), watts, joules, null, 0));
    return this;
  }

  List<Signal> arrivingAt(double second) {
    return events.stream().flatMap(event -> Signals.of(event, ms(second)).stream()).toList();
  }
}
