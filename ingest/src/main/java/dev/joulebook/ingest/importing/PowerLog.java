package dev.joulebook.ingest.importing;

import static java.util.Objects.requireNonNullElse;

import dev.joulebook.ingest.text.InputFile;
import dev.joulebook.model.BadInputException;
import dev.joulebook.model.Words;
import dev.joulebook.model.contract.Contract;
import dev.joulebook.model.contract.ContractKey;
import dev.joulebook.model.event.Boundary;
import dev.joulebook.model.event.PowerSample;
import dev.joulebook.model.result.FlagCode;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collection;
import java.util.Collections;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** The readings of one file. */
record PowerLog(InputFile file, List<PowerSample> samples) {
  /**
   * Gives the readings their host, and stages them. Those that name none go to the private host of
   * each run near them; those that do make it a host of the runs that name none.
   */
  void tie(Collection<RunDraft> runs, ImportGroup group, Staging staging) {
    Set<String> hosts =
        samples.stream().map(PowerSample::host).collect(Collectors.toCollection(TreeSet::new));
    String given = group.host();
    if (given != null && hosts.size() > 1) {
      throw new BadInputException(
          "%s: names several hosts (%s), which --host would merge; leave out --host"
              .formatted(file, Words.some(hosts)));
    }
    if (given == null && hosts.contains(Intake.UNNAMED) && runs.isEmpty()) {
      throw new BadInputException(
          file
              + ": the readings are tied to no host or run; give --host or --run, or import them with their run");
    }
    Map<String, List<PowerSample>> byHost = new LinkedHashMap<>();
    for (PowerSample sample : samples) {
      byHost
          .computeIfAbsent(requireNonNullElse(given, sample.host()), host -> new ArrayList<>())
          .add(sample);
    }
    List<PowerSample> hostless = byHost.remove(Intake.UNNAMED);
    if (hostless != null) {
      share(hostless, runs, staging);
    }
    byHost.forEach((host, readings) -> stage(readings, host, staging));
    Span logged = Span.of(samples);
    for (RunDraft run : runs) {
      if (!byHost.isEmpty()) {
        run.fallBackOnHosts(byHost.keySet());
      }
      noteMisses(run, logged, byHost.keySet(), runs.size(), staging);
    }
  }

  private void share(List<PowerSample> readings, Collection<RunDraft> runs, Staging staging) {
    Map<RunDraft, List<PowerSample>> shares = new LinkedHashMap<>();
    BitSet taken = new BitSet();
    for (RunDraft run : runs) {
      Span reach =
          run.span()
              .map(span -> span.widened(PowerSample.REACH_NANOS))
              .orElse(new Span(0, Long.MAX_VALUE));
      List<PowerSample> share = new ArrayList<>();
      for (int i = 0; i < readings.size(); i++) {
        if (reach.contains(readings.get(i).sampledAt())) {
          share.add(readings.get(i));
          taken.set(i);
        }
      }
      shares.put(run, share);
    }
    // Readings near no run are kept all the same.
    List<PowerSample> first = shares.values().iterator().next();
    IntStream.range(0, readings.size())
        .filter(i -> !taken.get(i))
        .forEach(i -> first.add(readings.get(i)));
    shares.forEach((run, share) -> stage(share, Contract.privateHost(run.name()), staging));
    flagOverlaps(runs, Span.of(readings), staging);
  }

  /** Each run has its own copy of the log, so the SHARED_METER view cannot see that it is one. */
  private static void flagOverlaps(Collection<RunDraft> runs, Span logged, Staging staging) {
    Map<String, Span> spans = new TreeMap<>();
    runs.forEach(
        run -> run.span().filter(logged::overlaps).ifPresent(span -> spans.put(run.name(), span)));
    spans.forEach(
        (run, span) -> {
          List<String> others =
              spans.entrySet().stream()
                  .filter(other -> !other.getKey().equals(run) && other.getValue().overlaps(span))
                  .map(Map.Entry::getKey)
                  .toList();
          if (!others.isEmpty()) {
            String message =
                "Other runs (%s) of the same time were imported with the same power log, so this energy includes their work; give each run its own log."
                    .formatted(Words.some(others));
            staging.context().add(FlagCode.SHARED_METER.on(run, message));
          }
        });
  }

  private void stage(List<PowerSample> readings, String host, Staging staging) {
    Map<Boundary, List<PowerSample>> unnamed = new EnumMap<>(Boundary.class);
    for (PowerSample reading : readings) {
      PowerSample sample = reading.renamed(host, reading.meter());
      if (sample.meter().equals(Intake.UNNAMED)) {
        unnamed.computeIfAbsent(sample.boundary(), boundary -> new ArrayList<>()).add(sample);
      } else {
        staging.context().add(sample);
      }
    }
    unnamed.values().forEach(each -> staging.unnamedMeters().add(new PowerLog(file, each)));
  }

  private void noteMisses(RunDraft run, Span logged, Set<String> hosts, int runs, Staging staging) {
    List<String> own = run.contract().list(ContractKey.HOSTS);
    if (runs == 1 && !hosts.isEmpty() && Collections.disjoint(own, hosts)) {
      staging.note(
          "%s: its readings are of %s, which is not among the hosts of run %s; use --host if it is the same machine"
              .formatted(file, Words.some(hosts), run.name()));
    }
    run.span()
        .filter(span -> runs == 1 && !span.overlaps(logged))
        .ifPresent(
            span ->
                staging.note(
                    "%s: its readings (%s) miss run %s (%s); check that it is the right log, and its time zone"
                        .formatted(file, logged, run.name(), span)));
  }
}
