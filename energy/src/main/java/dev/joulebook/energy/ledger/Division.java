package dev.joulebook.energy.ledger;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import dev.joulebook.model.event.Assignment;
import dev.joulebook.model.event.Hold;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.IntToDoubleFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Who has which part of each GPU, while a host's holds and assignments do not change. The parts of
 * a GPU add up to one.
 */
final class Division {
  /** Less than this is what rounding leaves. */
  private static final double LEAST_FRACTION = 1e-9;

  /** What one hold, or nobody, has of the GPUs of one assignment, or of none. */
  static final class Claim {
    final @Nullable Hold hold;
    final @Nullable Assignment assignment;
    final double[] fractions;

    private Claim(@Nullable Hold hold, @Nullable Assignment assignment, int slots) {
      this.hold = hold;
      this.assignment = assignment;
      fractions = new double[slots];
    }
  }

  private final GpuSlots slots;
  private final @Nullable Assignment[] assigned;
  private final List<Claim> claims = new ArrayList<>();

  /**
   * @param holds in the order of their starts, as are the assignments
   * @param described the number of GPUs that the host's description gives
   * @param assignedGpus all that any assignment has named, which tell the number where nothing else
   *     does
   */
  Division(
      List<Hold> holds,
      List<Assignment> assignments,
      GpuNames names,
      @Nullable Integer described,
      List<String> assignedGpus) {
    Integer declared = described;
    List<String> named = new ArrayList<>();
    holds.forEach(hold -> named.addAll(hold.gpus()));
    for (Assignment assignment : assignments) {
      named.addAll(assignment.gpus());
      if (assignment.gpus().isEmpty() && assignment.accelerators() != null) {
        declared = assignment.accelerators();
      }
    }
    Map<String, List<Hold>> byHolder = new LinkedHashMap<>();
    holds.forEach(
        hold -> byHolder.computeIfAbsent(hold.holder(), unused -> new ArrayList<>()).add(hold));
    boolean guessed = declared == null && names.meterCount() == 0;
    if (guessed) {
      named.addAll(assignedGpus);
    }
    slots = new GpuSlots(names, named, declared, guessed ? needed(byHolder.values(), names) : 0);
    assigned = new Assignment[slots.size()];
    assignments.forEach(this::assign);
    divide(byHolder.values());
  }

  GpuSlots slots() {
    return slots;
  }

  List<Claim> claims() {
    return claims;
  }

  /** How many accelerators a whole slot of this claim is. */
  double acceleratorsOfSlot(Claim claim) {
    Assignment terms = claim.assignment;
    return terms == null
            || terms.gpus().isEmpty()
            || terms.accelerators() == null
            || terms.accelerators() == terms.gpus().size()
        ? slots.acceleratorsOfSlot()
        : terms.accelerators() / (double) terms.gpus().size();
  }

  private static int needed(Collection<List<Hold>> holders, GpuNames names) {
    Set<String> named = new HashSet<>();
    double counted = 0;
    for (List<Hold> holds : holders) {
      Set<String> own =
          holds.stream()
              .flatMap(hold -> hold.gpus().stream())
              .map(names::canonical)
              .collect(toSet());
      named.addAll(own);
      counted += Math.max(0, count(holds) - own.size());
    }
    return named.size() + (int) Math.ceil(counted - LEAST_FRACTION);
  }

  /** What the latest of a holder's holds that name no GPU asks for. */
  private static double count(List<Hold> holds) {
    double count = 0;
    for (Hold hold : holds) {
      count = hold.gpus().isEmpty() ? requireNonNull(hold.accelerators()) : count;
    }
    return count;
  }

  /**
   * Two that name one GPU in different ways are not seen as a conflict, so the earlier keeps it.
   */
  private void assign(Assignment assignment) {
    IntStream own =
        assignment.gpus().isEmpty()
            ? IntStream.range(0, slots.size())
            : assignment.gpus().stream().mapToInt(this::slot);
    own.filter(slot -> assigned[slot] == null).forEach(slot -> assigned[slot] = assignment);
  }

  private int slot(String gpu) {
    return requireNonNull(slots.of(gpu));
  }

  private void divide(Collection<List<Hold>> holders) {
    int size = slots.size();
    List<double[]> wants = new ArrayList<>();
    boolean[] named = new boolean[size];
    int unnamed = size;
    for (List<Hold> holds : holders) {
      double[] want = new double[size];
      for (Hold hold : holds) {
        for (String gpu : hold.gpus()) {
          int slot = slot(gpu);
          want[slot] =
              hold.accelerators() == null
                  ? 1
                  : Math.min(
                      1, hold.accelerators() / hold.gpus().size() / slots.acceleratorsOfSlot());
          unnamed -= named[slot] ? 0 : 1;
          named[slot] = true;
        }
      }
      wants.add(want);
    }
    double[] total = new double[size];
    int next = 0;
    for (List<Hold> holds : holders) {
      double[] want = wants.get(next++);
      // A job may be seen both by its count and, through an exporter, on its GPUs.
      double more = count(holds) / slots.acceleratorsOfSlot() - HourEnergy.sum(want, size);
      for (int slot = 0; slot < size; slot++) {
        want[slot] += more > 0 && !named[slot] ? more / unnamed : 0;
        total[slot] += want[slot];
      }
    }
    next = 0;
    for (List<Hold> holds : holders) {
      double[] want = wants.get(next++);
      give(mostTelling(holds), slot -> want[slot] / Math.max(1, total[slot]));
    }
    give(null, slot -> 1 - total[slot] < LEAST_FRACTION ? 0 : 1 - total[slot]);
  }

  /** The latest of a holder's holds that says whose it is. */
  private static Hold mostTelling(List<Hold> holds) {
    Hold chosen = holds.get(holds.size() - 1);
    for (Hold hold : holds) {
      chosen =
          hold.team() != null || hold.namespace() != null || hold.account() != null ? hold : chosen;
    }
    return chosen;
  }

  private void give(@Nullable Hold hold, IntToDoubleFunction fraction) {
    int first = claims.size();
    for (int slot = 0; slot < slots.size(); slot++) {
      if (fraction.applyAsDouble(slot) > 0) {
        claim(hold, assigned[slot], first).fractions[slot] = fraction.applyAsDouble(slot);
      }
    }
  }

  private Claim claim(@Nullable Hold hold, @Nullable Assignment assignment, int first) {
    for (Claim claim : claims.subList(first, claims.size())) {
      if (Objects.equals(claim.assignment, assignment)) {
        return claim;
      }
    }
    Claim claim = new Claim(hold, assignment, slots.size());
    claims.add(claim);
    return claim;
  }
}
