package dev.joulebook.energy.live;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toMap;

import dev.joulebook.energy.ledger.ServicePart;
import dev.joulebook.model.event.Boundary;
import dev.joulebook.model.event.GpuUuid;
import dev.joulebook.model.live.LiveTerms;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * A service's part of one host's power in one window: its GPUs' own, and the rest of the host by
 * its share of the GPUs.
 *
 * @param machine the same for all names of one host, where its GPUs have UUIDs
 * @param watts at the boundaries where it is known
 */
public record ServicePower(String service, String machine, Map<String, Double> watts) {
  private static final String GPU = Boundary.GPU.label();

  /** One for each service on the host, even if it has no gauges. */
  public static List<ServicePower> of(LiveTerms.Machine machine, List<LiveMeters.Gauge> gauges) {
    List<LiveMeters.Gauge> gpus =
        gauges.stream().filter(gauge -> gauge.id().boundary() == Boundary.GPU).toList();
    List<String> names = gpus.stream().map(gpu -> gpu.id().name()).toList();
    String identity =
        names.stream().filter(GpuUuid::matches).min(String::compareTo).orElse(machine.host());
    Map<String, Double> whole = LiveMeters.watts(gauges);
    List<ServicePower> all = new ArrayList<>();
    ServicePart.of(
            machine,
            names,
            gpus.stream().map(gpu -> requireNonNullElse(gpu.gpuIndex(), -1)).toList())
        .forEach(
            (service, part) ->
                all.add(new ServicePower(service, identity, watts(part, gpus, whole))));
    return all;
  }

  /** The sum at each boundary that is known on every machine. */
  static Map<String, Double> total(List<ServicePower> parts) {
    Collection<ServicePower> machines =
        parts.stream()
            .collect(
                toMap(
                    ServicePower::machine,
                    part -> part,
                    (one, other) -> other.watts.size() > one.watts.size() ? other : one,
                    TreeMap::new))
            .values();
    Map<String, Double> sums = new TreeMap<>();
    machines.forEach(part -> part.watts.forEach((at, watts) -> sums.merge(at, watts, Double::sum)));
    machines.forEach(part -> sums.keySet().retainAll(part.watts.keySet()));
    return sums;
  }

  private static Map<String, Double> watts(
      ServicePart part, List<LiveMeters.Gauge> gpus, Map<String, Double> whole) {
    Double inGpus = whole.get(GPU);
    double own =
        part.ofMeters().isEmpty() ? requireNonNullElse(inGpus, Double.NaN) * part.share() : 0;
    for (int i = 0; i < part.ofMeters().size(); i++) {
      double fraction = part.ofMeters().get(i);
      own += fraction == 0 ? 0 : fraction * requireNonNullElse(gpus.get(i).watts(), Double.NaN);
    }
    Map<String, Double> watts = new TreeMap<>();
    for (Map.Entry<String, Double> at : whole.entrySet()) {
      double all = at.getValue();
      if (inGpus == null || at.getKey().equals(Boundary.CPU.label())) {
        watts.put(at.getKey(), all * part.share());
      } else {
        double fit = inGpus > all ? all / inGpus : 1;
        watts.put(at.getKey(), own * fit + (all - inGpus * fit) * part.share());
      }
    }
    watts.remove(GPU);
    if (!Double.isNaN(own) && !part.unmetered()) {
      watts.put(GPU, own);
    }
    return watts;
  }
}
