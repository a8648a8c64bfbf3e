package dev.joulebook.server.settlement;

import dev.joulebook.model.Fields;
import dev.joulebook.model.live.PipelineStatus;
import dev.joulebook.model.table.Table;
import dev.joulebook.server.runtime.FailureMessages;
import dev.joulebook.warehouse.Database;
import dev.joulebook.warehouse.Warehouse;
import dev.joulebook.warehouse.archive.SetAside;
import dev.joulebook.warehouse.storage.Catalog;
import dev.joulebook.warehouse.storage.ExpiredOffsets;
import java.io.IOException;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Keeps count of what the warehouse has rejected, set aside or lost, for health and metrics. */
public final class WarehouseWatch {
  private static final Logger LOG = System.getLogger(WarehouseWatch.class.getName());
  private final ExpiredOffsets expired;
  private final Database database;
  private @Nullable Catalog seen;
  private volatile long rejects;
  private volatile SetAside setAside = SetAside.NOTHING;

  public WarehouseWatch(Warehouse warehouse, Database database) {
    expired = new ExpiredOffsets(warehouse);
    this.database = database;
  }

  /** Call it on the controller's thread. */
  public void step(Catalog catalog) {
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
        || !last.setAsideHours().equals(catalog.setAsideHours())) {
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

  public PipelineStatus.Losses losses() {
    List<String> warnings = new ArrayList<>(setAside.warnings());
    Long messages = null;
    try {
      warnings.addAll(expired.warnings());
      messages = expired.messages();
    } catch (IOException | IllegalStateException unreadable) {
      warnings.add(FailureMessages.describe(unreadable));
    }
    return new PipelineStatus.Losses(setAside.runs(), setAside.hostHours(), messages, warnings);
  }
}
