package dev.joulebook.server.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.joulebook.jobs.SettleJob;
import dev.joulebook.model.result.PowerReach;
import dev.joulebook.model.table.RunOrder;
import dev.joulebook.model.table.SettleOrder;
import dev.joulebook.warehouse.Database;
import dev.joulebook.warehouse.Warehouse;
import dev.joulebook.warehouse.storage.WarehouseWriter;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** The live job may take a slot between the counting of free ones and a settlement's start. */
class SlotsTest {
  @Test
  @Timeout(180)
  void aSettlementEndsWithFewerSlotsThanTasks(@TempDir Path folder) throws Exception {
    List<RunOrder> orders =
        IntStream.range(0, 5)
            .mapToObj(
                i -> new SettleOrder("r" + i, 0, "", 1, true, List.of(), List.of(), List.of()))
            .map(
                order ->
                    new RunOrder(
                        order,
                        "{}",
                        new RunOrder.Size(0, 0, 0),
                        new PowerReach(List.of(), 0, 0),
                        List.of()))
            .toList();
    Warehouse warehouse = new Warehouse(folder.resolve("warehouse"));
    try (WarehouseWriter writer = WarehouseWriter.tryOpen(warehouse).orElseThrow();
        FlinkCluster oneSlot =
            FlinkCluster.of(new Clusters(null, null, 1), folder.resolve("flink"), 1)) {
      Path files = writer.scratch();
      oneSlot.run(SettleJob.of(orders, writer.staging(files), 3));
      writer.commit(files);
    }
    try (Database database = new Database(warehouse)) {
      assertThat(database.query("SELECT run FROM _results").rows())
          .extracting(row -> row.get(0).toString())
          .containsExactlyInAnyOrder("r0", "r1", "r2", "r3", "r4");
    }
  }
}
