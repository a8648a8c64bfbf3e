package dev.joulebook.jobs.live;

import dev.joulebook.energy.live.Signals;
import dev.joulebook.model.Times;
import dev.joulebook.model.event.Assignment;
import dev.joulebook.model.event.Boundary;
import dev.joulebook.model.event.Event;
import dev.joulebook.model.event.EventReader;
import dev.joulebook.model.event.Hold;
import dev.joulebook.model.event.PowerSample;
import dev.joulebook.model.event.Service;
import dev.joulebook.model.live.LiveTerms;
import dev.joulebook.model.live.Signal;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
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

  /** A span of the trace {@code t}; {@code parent} is empty for its root. */
  LiveEvents span(String service, String id, String parent, double sent, double end, String more) {
    return add(
        "'type':'span','service':'%s','trace':'t','id':'%s','sent_at':%d,'ended_at':%d%s,%s"
            .formatted(
                service,
                id,
                at(sent),
                at(end),
                parent.isEmpty() ? "" : ",'parent':'" + parent + "'",
                more));
  }

  LiveEvents call(String service, String id, double sent, double end, String more) {
    return add(
        "'type':'call','service':'%s','id':'%s','sent_at':%d,'ended_at':%d,%s"
            .formatted(service, id, at(sent), at(end), more));
  }

  /** Its services, holds and assignments, as serve would give them. */
  List<Signal> asTermsAt(double second) {
    List<Hold> holds = Event.only(Hold.class, events);
    List<Assignment> assignments = Event.only(Assignment.class, events);
    return Stream.concat(
            Event.only(Service.class, events).stream().map(service -> new LiveTerms(service, null)),
            Stream.concat(
                    holds.stream().map(Hold::host), assignments.stream().map(Assignment::host))
                .distinct()
                .map(
                    host ->
                        new LiveTerms(
                            null,
                            new LiveTerms.Machine(
                                host,
                                null,
                                holds.stream().filter(each -> each.host().equals(host)).toList(),
                                assignments.stream()
                                    .filter(each -> each.host().equals(host))
                                    .toList()))))
        .map(terms -> Signal.of(terms, ms(second)))
        .toList();
  }

  LiveEvents hold(String host, String service, String what) {
    return add(
        "'type':'hold','host':'%s','holder':'%s','service':'%2$s','valid_from':%d,'valid_to':%d,%s"
            .formatted(host, service, at(0), at(9000), what));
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
