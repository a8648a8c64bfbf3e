package dev.joulebook.energy;

import dev.joulebook.model.event.Event;
import dev.joulebook.model.event.Gauge;
import dev.joulebook.model.event.PowerSample;
import dev.joulebook.model.event.Request;
import dev.joulebook.model.event.RequestGaps;
import dev.joulebook.model.event.RunFact;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;

/** One run's events in memory. */
record EventList(List<Event> events) implements RunArchive {
  @Override
  public List<RunFact> facts() {
    return Event.only(RunFact.class, events);
  }

  @Override
  public void gaps(Consumer<RequestGaps> visitor) {
    requests(request -> visitor.accept(RequestGaps.of(request)));
  }

  @Override
  public void requests(Consumer<Request> visitor) {
    Event.only(Request.class, events).forEach(visitor);
  }

  @Override
  public void power(Set<String> hosts, long since, long until, Consumer<PowerSample> visitor) {
    Event.only(PowerSample.class, events).stream()
        .filter(
            each ->
                hosts.contains(each.host())
                    && each.sampledAt() >= since
                    && each.sampledAt() <= until)
        .forEach(visitor);
  }

  @Override
  public void gauges(Set<String> hosts, long since, long until, Consumer<Gauge> visitor) {
    Event.only(Gauge.class, events).stream()
        .filter(
            each ->
                hosts.contains(each.host())
                    && each.sampledAt() >= since
                    && each.sampledAt() <= until)
        .forEach(visitor);
  }
}
