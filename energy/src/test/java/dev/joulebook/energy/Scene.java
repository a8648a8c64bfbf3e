package dev.joulebook.energy;

import dev.joulebook.model.Times;
import dev.joulebook.model.event.Boundary;
import dev.joulebook.model.event.Event;
import dev.joulebook.model.event.EventReader;
import dev.joulebook.model.event.Gauge;
import dev.joulebook.model.event.PowerSample;
import dev.joulebook.model.event.Request;
import dev.joulebook.model.event.RequestGaps;
import dev.joulebook.model.event.RunEnd;
import dev.joulebook.model.event.RunFact;
import dev.joulebook.model.result.BoundaryEnergy;
import dev.joulebook.model.result.Flag;
import dev.joulebook.model.result.OperatingPoint;
import dev.joulebook.model.result.RequestShare;
import dev.joulebook.model.result.RunResult;
import dev.joulebook.model.table.SettleOrder;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.DoubleUnaryOperator;
import java.util.stream.IntStream;

/** An archive in memory, written as JSON fields with times in seconds from a fixed start. */
public final class Scene implements RunArchive {
  public static final long START = 1_772_445_600L * Times.SECOND;

  public final List<Event> events = new ArrayList<>();
  public final List<RequestShare> shares = new ArrayList<>();
  private boolean ended = true;

  public Scene(String contract) {
    add("'type':'run','run':'r','hosts':['h']" + (contract.isEmpty() ? "" : "," + contract));
  }

  /** Ten good requests of 100 tokens, back to back over 100 s. */
  public static Scene steady(String contract) {
    Scene scene = new Scene(contract);
    IntStream.range(0, 10)
        .forEach(
            i ->
                scene.request(
                    "s" + i, i * 10, i * 10 + 10, "'output_tokens':100,'input_tokens':10"));
    return scene;
  }

  public static long at(double seconds) {
    return START + Math.round(seconds * 1e9);
  }

  public Scene add(String fields) {
    events.add(EventReader.read(("{" + fields + "}").replace('\'', '"')));
    return this;
  }

  public Scene request(String id, double sent, double end, String more) {
    return add(
        "'type':'request','run':'r','id':'%s','sent_at':%d,'ended_at':%d%s"
            .formatted(id, at(sent), at(end), more.isEmpty() ? "" : "," + more));
  }

  public Scene watts(String meter, Boundary boundary, int from, int to, DoubleUnaryOperator watts) {
    IntStream.rangeClosed(from, to)
        .forEach(t -> reading("h", meter, boundary, t, watts.applyAsDouble(t), null));
    return this;
  }

  public Scene flat(String meter, Boundary boundary, double watts) {
    return watts(meter, boundary, -5, 105, t -> watts);
  }

  public Scene counter(int from, int to, DoubleUnaryOperator joules) {
    IntStream.rangeClosed(from, to)
        .forEach(t -> reading("h", "pdu", Boundary.WALL, t, null, joules.applyAsDouble(t)));
    return this;
  }

  public Scene reading(
      String host, String meter, Boundary boundary, double second, Double watts, Double joules) {
    events.add(new PowerSample(host, meter, boundary, at(second), watts, joules, null, 0));
    return this;
  }

  /** Leaves the run without the run_end that is otherwise implied. */
  public Scene unended() {
    ended = false;
    return this;
  }

  public RunResult settle() {
    return settle(0, "", true).orElseThrow();
  }

  public Optional<RunResult> settle(int revision, String digest, boolean silent) {
    return Settlement.settle(
        new SettleOrder("r", revision, digest, 1, silent, List.of(), List.of(), List.of()),
        this,
        shares::add);
  }

  public OperatingPoint point() {
    return settle().point();
  }

  public BoundaryEnergy energy(String boundary) {
    return settle().energy().stream()
        .filter(each -> each.boundary().equals(boundary))
        .findFirst()
        .orElseThrow();
  }

  public Double joules(String boundary) {
    Double wh = energy(boundary).energyWh();
    return wh == null ? null : wh * 3600;
  }

  public List<String> flags() {
    return settle().flags().stream().map(Flag::code).toList();
  }

  @Override
  public List<RunFact> facts() {
    List<RunFact> facts = new ArrayList<>(Event.only(RunFact.class, events));
    if (ended) {
      facts.add(
          new RunEnd(
              "r",
              Event.only(Request.class, events).stream().map(Request::id).distinct().count(),
              0));
    }
    return facts;
  }

  @Override
  public void gaps(Consumer<RequestGaps> visitor) {
    new EventList(events).gaps(visitor);
  }

  @Override
  public void requests(Consumer<Request> visitor) {
    new EventList(events).requests(visitor);
  }

  @Override
  public void power(Set<String> hosts, long since, long until, Consumer<PowerSample> visitor) {
    new EventList(events).power(hosts, since, until, visitor);
  }

  @Override
  public void gauges(Set<String> hosts, long since, long until, Consumer<Gauge> visitor) {
    new EventList(events).gauges(hosts, since, until, visitor);
  }
}
