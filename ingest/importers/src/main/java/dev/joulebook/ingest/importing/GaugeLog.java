package dev.joulebook.ingest.importing;

import static java.util.Objects.requireNonNullElse;

import dev.joulebook.ingest.text.InputFile;
import dev.joulebook.model.BadInputException;
import dev.joulebook.model.contract.Contract;
import dev.joulebook.model.event.Gauge;
import dev.joulebook.model.event.PowerSample;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;

/** The gauges of one file, whose host may yet depend on the runs that it comes with. */
record GaugeLog(InputFile file, StagedMessages gauges) {
  /** Stages them, by the rules of {@link PowerLog#tie}; but those near no run explain nothing. */
  void tie(Collection<RunDraft> runs, ImportGroup group, Staging staging) {
    Map<String, Optional<Span>> reaches = new LinkedHashMap<>();
    runs.forEach(
        run ->
            reaches.put(
                Contract.privateHost(run.name()),
                run.span().map(span -> span.widened(PowerSample.REACH_NANOS))));
    gauges.eachEvent(
        event -> {
          Gauge gauge = (Gauge) event;
          String host = requireNonNullElse(group.host(), gauge.host());
          if (!host.equals(Intake.UNNAMED)) {
            staging.context().add(gauge.onHost(host));
            return;
          }
          if (runs.isEmpty()) {
            throw new BadInputException(
                file
                    + ": the gauges are tied to no host or run; give --host or --run, or import them with their run");
          }
          reaches.forEach(
              (own, reach) -> {
                if (reach.map(span -> span.contains(gauge.sampledAt())).orElse(true)) {
                  staging.context().add(gauge.onHost(own));
                }
              });
        });
  }
}
