package dev.joulebook.server.maintenance;

import dev.joulebook.model.event.Deletion;
import dev.joulebook.storage.StorageFolder;
import dev.joulebook.warehouse.planning.StaleHours;
import java.io.IOException;
import java.util.Collection;
import java.util.List;
import java.util.Set;

/**
 * Settling, as the pipeline that holds the warehouse does it. The defaults suit a command's own.
 */
public interface SettlementDriver {
  /** Settles all that waits. */
  void catchUp() throws IOException, InterruptedException;

  void recompute() throws IOException, InterruptedException;

  /** The runs of which more may come. */
  default Set<String> underWay() {
    return Set.of();
  }

  /** Call it once the catalog lists these hours as stale. */
  default void noteStale(StaleHours hours) {}

  /** These runs are gone. */
  default void forget(Collection<String> runs) {}

  /** Stages again what was published after these deletions. */
  default void archiveLaterEvents(List<Deletion> deletions, StorageFolder staging)
      throws InterruptedException {}
}
