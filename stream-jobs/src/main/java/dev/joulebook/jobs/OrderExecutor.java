package dev.joulebook.jobs;

import dev.joulebook.energy.Settlement;
import dev.joulebook.energy.fleet.HourSettlement;
import dev.joulebook.energy.ledger.LedgerSettlement;
import dev.joulebook.jobs.parquet.OpenFiles;
import dev.joulebook.jobs.parquet.UnreadableFileException;
import dev.joulebook.model.BadInputException;
import dev.joulebook.model.Words;
import dev.joulebook.model.contract.Contract;
import dev.joulebook.model.result.HostHour;
import dev.joulebook.model.result.HourFailure;
import dev.joulebook.model.result.RequestShare;
import dev.joulebook.model.result.RunResult;
import dev.joulebook.model.table.HoursOrder;
import dev.joulebook.model.table.LedgerOrder;
import dev.joulebook.model.table.RunOrder;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.flink.streaming.runtime.tasks.ExceptionInChainedOperatorException;

/**
 * Carries out orders, each by itself: a run or a host-hour that fails is set aside with its cause,
 * and the others go on. One thread uses it.
 */
record OrderExecutor(OpenFiles opened, MemoryBudget memory) {
  private static final int LONGEST_CAUSE = 600;

  /** For eight GPUs with ten-minute pods and a gauge a minute. */
  private static final long BYTES_A_LEDGER_HOUR = 64 << 10;

  Optional<RunResult> settle(RunOrder order, Consumer<RequestShare> shares)
      throws InterruptedException {
    try (MemoryBudget.Lease lease = memory.lease(order.size())) {
      return Settlement.settle(
          order.order(),
          order.storedShares(),
          new OrderedFiles(order.order(), opened, lease),
          shares);
    } catch (RuntimeException failure) {
      return Settlement.setAside(order, Contract.fromJson(order.contract()), cause(failure));
    }
  }

  /** Hours that came before a failure are given again, which changes nothing. */
  void settle(HoursOrder order, Consumer<HostHour> results, Consumer<HourFailure> failures)
      throws InterruptedException {
    String cause;
    try (MemoryBudget.Lease lease = memory.lease(new RunOrder.Size(0, 0, order.readings()))) {
      HourSettlement.settle(order, new PowerFiles(order.powerFiles(), opened, lease), results);
      return;
    } catch (RuntimeException failure) {
      cause = cause(failure);
    }
    List<HoursOrder> halves = order.halves();
    for (HoursOrder half : halves) {
      settle(half, results, failures);
    }
    if (halves.isEmpty()) {
      HoursOrder.Host host = order.hosts().get(0);
      failures.accept(new HourFailure(host.name(), host.hours().get(0).start(), cause));
    }
  }

  void settle(
      LedgerOrder order,
      Consumer<LedgerSettlement.Revision> results,
      Consumer<HourFailure> failures)
      throws InterruptedException {
    long hours = order.machines().stream().mapToLong(machine -> machine.hours().size()).sum();
    try (MemoryBudget.Lease unused = memory.lease(hours * BYTES_A_LEDGER_HOUR)) {
      LedgerSettlement settlement;
      try {
        settlement = new LedgerSettlement(order, new LedgerFiles(order, opened));
      } catch (RuntimeException failure) {
        setAside(order.machines(), cause(failure), failures);
        return;
      }
      for (LedgerOrder.Machine machine : order.machines()) {
        try {
          settlement.settle(machine).forEach(results);
        } catch (RuntimeException failure) {
          setAside(List.of(machine), cause(failure), failures);
        }
      }
    }
  }

  private static void setAside(
      List<LedgerOrder.Machine> machines, String cause, Consumer<HourFailure> failures) {
    machines.forEach(
        machine ->
            machine
                .hours()
                .forEach(
                    hour -> failures.accept(new HourFailure(machine.name(), hour.start(), cause))));
  }

  /** In words, with a remedy. What is not the order's own fault is thrown, and fails the job. */
  private static String cause(RuntimeException failure) throws InterruptedException {
    if (Thread.interrupted()) {
      throw new InterruptedException();
    }
    for (Throwable layer = failure; layer != null; layer = layer.getCause()) {
      if (layer instanceof ExceptionInChainedOperatorException) {
        // The sink's, such as a full disk.
        throw failure;
      } else if (layer instanceof BadInputException bad) {
        return Words.shorten(bad.reason(), LONGEST_CAUSE);
      }
    }
    return failure instanceof UnreadableFileException unreadable
        ? unreadable.getMessage() + "; joulebook doctor looks at it, and tries again"
        : "Joulebook failed on its events (%s); please report that"
            .formatted(Words.shorten(failure.toString(), LONGEST_CAUSE));
  }
}
