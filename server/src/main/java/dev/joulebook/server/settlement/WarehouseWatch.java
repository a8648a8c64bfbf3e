package dev.joulebook.server.settlement;

import dev.joulebook.model.Fields;
import dev.joulebook.model.live.PipelineStatus;
import dev.joulebook.model.table.Table;
import dev.joulebook.server.runtime.FailureMessages;
import dev.joulebook.server.runtime.ServerClock;
import dev.joulebook.warehouse.Database;
import dev.joulebook.warehouse.Warehouse;
import dev.joulebook.warehouse.archive.SetAside;
import dev.joulebook.warehouse.storage.Catalog;
import dev.joulebook.warehouse.storage.ExpiredOffsets;
import java.io.IOException;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Keeps count of what the warehouse has rejected, set aside or lost, for health and metrics. */
public final class WarehouseWatch {
  private static final Logger LOG = System.getLogger(WarehouseWatch.class.getName());

  /** The count is null while it is not known. */
  private record Expiry(@Nullable Long messages, List<String> warnings) {}

  private final ExpiredOffsets expired;
  private final Database database;
  private final ServerClock clock;
  private final long lookNanos;
  private long nextLook;
  private volatile Expiry expiry = new Expiry(null, List.of());
  private @Nullable Catalog seen;
  private volatile long rejects;
  private volatile SetAside setAside = SetAside.NOTHING;

  public WarehouseWatch(Warehouse warehouse, Database database, ServerClock clock) {
    this.clock = clock;
    lookNanos = 4 * warehouse.storage().pollInterval().toNanos();
    nextLook = clock.nanoTime();
    expired = new ExpiredOffsets(warehouse);
    this.database = database;
  }

  /** Call it on the controller's thread. */
  public void step(Catalog catalog) {
    if (clock.nanoTime() - nextLook >= 0) {
      nextLook = clock.nanoTime() + lookNanos;
      expiry = readExpiry();
    }
    Catalog last = seen;
    if (catalog.equals(last)) {
      return;
    }
    database.use(catalog);
    if (last == null || !last.files(Table.REJECTS).equals(catalog.files(Table.REJECTS))) {
      Fields row = database.query("SELECT count(*) AS n FROM rejects").named().get(0);
      rejects = row.required("n", row::total);
    }
    if (last == null
        || !last.files(Table.RESULTS).equals(catalog.files(Table.RESULTS))
        || !last.setAsideHours().equals(catalog.setAsideHours())
        || !last.setAsideFiles().equals(catalog.setAsideFiles())) {
      SetAside now = SetAside.in(database);
      now.warnings().stream()
          .filter(line -> !setAside.warnings().contains(line))
          .forEach(line -> LOG.log(Level.WARNING, line));
      setAside = now;
    }
    seen = catalog;
  }

  public long rejects() {
    return rejects;
  }

  /** Reads nothing, so health is answered while the storage is away. */
  public PipelineStatus.Losses losses() {
    Expiry last = expiry;
    return new PipelineStatus.Losses(
        setAside.runs(),
        setAside.hostHours(),
        setAside.trafficFiles(),
        last.messages,
        Stream.concat(setAside.warnings().stream(), last.warnings.stream()).toList());
  }

  private Expiry readExpiry() {
    try {
      List<String> warnings = expired.warnings();
      return new Expiry(warnings.isEmpty() ? 0 : expired.messages(), warnings);
    } catch (IOException | IllegalStateException unreadable) {
      return new Expiry(null, List.of(FailureMessages.describe(unreadable)));
    }
  }
}
