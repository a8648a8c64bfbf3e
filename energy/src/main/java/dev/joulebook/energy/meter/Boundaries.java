package dev.joulebook.energy.meter;

import static java.util.Objects.requireNonNull;

import dev.joulebook.energy.common.Ratios;
import dev.joulebook.energy.flags.FlagReason;
import dev.joulebook.energy.flags.Flags;
import dev.joulebook.model.contract.Contract;
import dev.joulebook.model.contract.ContractKey;
import dev.joulebook.model.event.Boundary;
import dev.joulebook.model.result.BoundaryNames;
import dev.joulebook.model.result.EnergyMethod;
import dev.joulebook.model.result.MeterEnergy;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Sums a run's meters into its boundaries, which are never added to each other. */
public final class Boundaries {

  private final Metering metering;
  private final Contract contract;
  private final String privateHost;
  private final Flags flags;
  private final List<Meter> allGpus;
  private final List<Meter> ownGpus;
  private final boolean shared;
  private final Map<Boundary, Enclosure> measured = new EnumMap<>(Boundary.class);
  private final List<Enclosure> derived = new ArrayList<>();

  public Boundaries(String run, Metering metering, Contract contract, Flags flags) {
    this.metering = metering;
    this.contract = contract;
    this.privateHost = Contract.privateHost(run);
    this.flags = flags;
    allGpus = metersAt(Boundary.GPU);
    ownGpus =
        allGpus.stream()
            .filter(gpu -> GpuOwnership.claims(contract, name -> isNamed(gpu, name)))
            .toList();
    shared = hasOthersGpus();
    for (Boundary boundary : Boundary.values()) {
      if (!metersAt(boundary).isEmpty()) {
        measured.put(boundary, boundary == Boundary.GPU ? gpus() : enclose(boundary));
      }
    }
    derive();
    flagInversions();
  }

  /** From the inside out, then the derived ones. */
  public List<Enclosure> all() {
    return Stream.concat(measured.values().stream(), derived.stream()).toList();
  }

  public Map<Boundary, Enclosure> measured() {
    return measured;
  }

  public List<MeterEnergy> meterResults() {
    return Arrays.stream(Boundary.values())
        .flatMap(boundary -> metersAt(boundary).stream())
        .map(
            meter -> meter.result(meter.id().boundary() != Boundary.GPU || ownGpus.contains(meter)))
        .toList();
  }

  /** Readings imported with the run stand for its whole system, and displace its hosts' own. */
  private List<Meter> metersAt(Boundary boundary) {
    List<Meter> all =
        metering.meters().stream().filter(m -> m.id().boundary() == boundary).toList();
    List<Meter> tied = all.stream().filter(this::isPrivate).toList();
    return tied.isEmpty() ? all : tied;
  }

  private boolean isPrivate(Meter meter) {
    return meter.id().host().equals(privateHost);
  }

  private boolean hasOthersGpus() {
    long onNamedHosts =
        metering.meters().stream()
            .filter(meter -> meter.id().boundary() == Boundary.GPU && !isPrivate(meter))
            .count();
    // A log that came with the run may hold fewer GPUs than its hosts report.
    return ownership().sharesHosts() || onNamedHosts > ownership().accelerators();
  }

  private GpuOwnership ownership() {
    return new GpuOwnership(contract, ownGpus.size(), allGpus.size());
  }

  private Enclosure gpus() {
    ownGpus.forEach(meter -> meter.flag(flags));
    boolean whole = hasEveryHost(Boundary.GPU);
    for (String name : contract.list(ContractKey.GPUS)) {
      if (ownGpus.stream().noneMatch(gpu -> isNamed(gpu, name))) {
        whole = false;
        flags.raise(FlagReason.NAMED_GPU_SILENT, name, names(allGpus));
      }
    }
    Enclosure gpus =
        Enclosure.sum(Boundary.GPU, ownGpus, hasNamedMeters(Boundary.GPU) && whole, true);
    if (ownership().hasMeterForEachAccelerator()) {
      return gpus;
    }
    flags.raise(
        FlagReason.OTHER_GPU_COUNT, ownership().accelerators(), ownGpus.size(), names(ownGpus));
    return gpus.withheld();
  }

  private Enclosure enclose(Boundary boundary) {
    List<Meter> meters = metersAt(boundary);
    meters.forEach(meter -> meter.flag(flags));
    boolean everyHost = hasEveryHost(boundary);
    boolean everyMeter = hasNamedMeters(boundary);
    if (shared) {
      flags.raise(FlagReason.OTHER_GPUS_ON_HOSTS);
    }
    return Enclosure.sum(boundary, meters, everyHost && everyMeter, !shared);
  }

  private boolean hasEveryHost(Boundary boundary) {
    List<Meter> meters = metersAt(boundary);
    if (meters.stream().anyMatch(this::isPrivate)) {
      return true;
    }
    List<String> missing =
        contract.list(ContractKey.HOSTS).stream()
            .filter(host -> !host.equals(privateHost) && !isSeen(host, meters))
            .toList();
    if (!missing.isEmpty()) {
      flags.raise(FlagReason.NAMED_HOSTS_SILENT, boundary.label(), missing);
    }
    return missing.isEmpty();
  }

  /** A host also counts where its machine was metered under another of its names. */
  private boolean isSeen(String host, List<Meter> meters) {
    Devices devices = metering.devices();
    return meters.stream()
        .anyMatch(meter -> devices.machine(meter.id().host()).equals(devices.machine(host)));
  }

  /** The contract may use any of the names under which the device was seen. */
  private boolean isNamed(Meter meter, String name) {
    Devices devices = metering.devices();
    return Meter.isNamed(meter.id(), name)
        || metering.nearby().stream()
            .anyMatch(
                id -> Meter.isNamed(id, name) && devices.key(id).equals(devices.key(meter.id())));
  }

  /** A named meter that was never seen could belong to any boundary but the GPUs'. */
  private boolean hasNamedMeters(Boundary boundary) {
    boolean all = true;
    for (String name : contract.list(ContractKey.METERS)) {
      Set<Boundary> seenAt =
          metering.nearby().stream()
              .filter(id -> Meter.isNamed(id, name))
              .map(Meter.Id::boundary)
              .collect(Collectors.toSet());
      boolean belongs = seenAt.isEmpty() ? boundary != Boundary.GPU : seenAt.contains(boundary);
      if (belongs && metersAt(boundary).stream().noneMatch(m -> isNamed(m, name))) {
        all = false;
        flags.raise(FlagReason.NAMED_METER_SILENT, name, boundary.label());
      }
    }
    return all;
  }

  private void derive() {
    Enclosure wall = measured.get(Boundary.WALL);
    if (wall == null) {
      return;
    }
    Enclosure allocated = shared ? allocate(wall) : null;
    Double pue = contract.number(ContractKey.PUE);
    if (allocated != null) {
      derived.add(allocated);
    }
    if (pue != null) {
      derived.add(wall.scaled(BoundaryNames.FACILITY, pue));
    }
    if (pue != null && allocated != null) {
      derived.add(allocated.scaled(BoundaryNames.FACILITY_ALLOCATED, pue));
    }
  }

  /** Own GPUs, and a share by count of what the host draws besides its GPUs. */
  private @Nullable Enclosure allocate(Enclosure wall) {
    Joules own = requireNonNull(measured.get(Boundary.GPU)).joules();
    Enclosure all = Enclosure.sum(Boundary.GPU, allGpus, true, true);
    Joules allJoules = all.joules();
    Joules wallJoules = wall.joules();
    if (own == null || allJoules == null || wallJoules == null || ownGpus.equals(allGpus)) {
      return null;
    }
    if (allJoules.value() > wallJoules.value()) {
      flagInverted("all GPUs", allJoules.value(), wall.name(), wallJoules.value());
      return null;
    }
    double share = ownGpus.size() / (double) allGpus.size();
    return new Enclosure(
        BoundaryNames.WALL_ALLOCATED,
        EnergyMethod.DERIVED,
        Stream.concat(wall.meters().stream(), allGpus.stream()).toList(),
        Stream.concat(
                wall.meters().stream().map(meter -> share),
                allGpus.stream().map(gpu -> ownGpus.contains(gpu) ? 1 - share : -share))
            .toList(),
        Math.min(wall.coverage(), all.coverage()),
        own.plus(wallJoules.minus(allJoules).times(share)),
        true);
  }

  private void flagInversions() {
    List<String> inner = new ArrayList<>();
    double innerJoules = 0;
    for (Map.Entry<Boundary, Enclosure> entry : measured.entrySet()) {
      Joules joules = entry.getValue().joules();
      if (joules == null) {
        continue;
      }
      String name = entry.getKey().label();
      if (entry.getKey().compareTo(Boundary.GPU) <= 0) {
        inner.add(name);
        innerJoules += joules.value();
      } else if (innerJoules > joules.value() * (1 + 1e-9)) {
        flagInverted(String.join(" + ", inner), innerJoules, name, joules.value());
      } else {
        inner = new ArrayList<>(List.of(name));
        innerJoules = joules.value();
      }
    }
  }

  private void flagInverted(String inner, double innerJoules, String outer, double outerJoules) {
    flags.raise(
        FlagReason.INNER_ABOVE_OUTER,
        innerJoules / Ratios.JOULES_PER_WH,
        inner,
        outerJoules / Ratios.JOULES_PER_WH,
        outer);
  }

  private static List<String> names(List<Meter> meters) {
    return meters.stream().map(meter -> meter.id().name()).toList();
  }
}
