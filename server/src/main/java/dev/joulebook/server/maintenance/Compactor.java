package dev.joulebook.server.maintenance;

import dev.joulebook.jobs.CompactJob;
import dev.joulebook.model.table.RewriteOrder;
import dev.joulebook.server.cluster.FlinkCluster;
import dev.joulebook.warehouse.maintenance.Rewrite;
import dev.joulebook.warehouse.storage.TableFile;
import dev.joulebook.warehouse.storage.WarehouseWriter;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Supplier;

/** Has Flink carry out rewrites. It writes only into a scratch folder, so any thread may use it. */
public record Compactor(WarehouseWriter writer, Supplier<FlinkCluster> flink, int parallelism) {
  /** Orders travel inside the job's graph, which should stay small. */
  private static final int ORDERS_PER_JOB = 64;

  /** Returns the files that the new ones replace. */
  List<TableFile> write(Rewrite rewrite, Path scratch) throws InterruptedException {
    List<RewriteOrder> orders = rewrite.orders();
    for (int first = 0; first < orders.size(); first += ORDERS_PER_JOB) {
      List<RewriteOrder> batch =
          orders.subList(first, Math.min(first + ORDERS_PER_JOB, orders.size()));
      flink.get().run(CompactJob.of(batch, writer.staging(scratch), flink.get().fit(parallelism)));
    }
    return rewrite.replaced();
  }
}
