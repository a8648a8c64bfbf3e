package dev.joulebook.warehouse.storage;

import dev.joulebook.model.Times;
import dev.joulebook.model.event.ServiceVerdict;
import dev.joulebook.model.result.CallSums;
import dev.joulebook.model.result.HostHour;
import dev.joulebook.model.result.LedgerLine;
import dev.joulebook.model.table.Table;
import java.time.LocalDate;
import org.jspecify.annotations.Nullable;

/**
 * A damaged file that production traffic is settled without, and what it may have held.
 *
 * @param firstService null, as {@code lastService} is, if it may be of any service
 * @param earliest in Unix nanoseconds, as {@code latest} is; both are included
 * @param fileRows -1 if not known
 * @param lost doctor has moved it out of the tables
 */
public record SetAsideFile(
    String path,
    @Nullable String firstService,
    @Nullable String lastService,
    long earliest,
    long latest,
    long fileRows,
    boolean lost,
    String cause) {
  /** The calls of one task are at most this far apart. {@code views.sql} has it too. */
  public static final long REACH_NANOS = HostHour.NANOS;

  private static final long END_OF_TIME = LocalDate.of(2200, 1, 1).toEpochDay() * Times.DAY;

  /** {@code damage} says what is wrong with it. */
  public static SetAsideFile of(TableFile file, Catalog catalog, String damage, boolean lost) {
    FileStats stats = catalog.stats(file);
    long earliest = Math.max(0, stats.earliest());
    long latest = Math.min(END_OF_TIME, stats.latest());
    if (!stats.isKnown() && file.table().holdsCalls() && file.day().isPresent()) {
      earliest = file.day().get().toEpochDay() * Times.DAY;
      latest = (file.lastDay().orElseThrow().toEpochDay() + 1) * Times.DAY - 1;
    }
    boolean ofHosts = file.isIn(Table.LEDGER_LINES);
    boolean anyService =
        ofHosts
            || stats.firstKey() == null
            || (file.isIn(Table.SERVICE_VERDICTS)
                && stats.firstKey().compareTo(ServiceVerdict.ANY_SERVICE) <= 0);
    return new SetAsideFile(
        file.path(),
        anyService ? null : stats.firstKey(),
        anyService ? null : stats.lastKey(),
        earliest,
        ofHosts && earliest == LedgerLine.STANDING ? END_OF_TIME : latest,
        stats.rows(),
        lost,
        lost
            ? "%s was damaged, and its calls are lost; copy it back from a backup, import them again, or run recompute to do without them"
                .formatted(file.path())
            : "cannot read %s (%s); joulebook doctor looks at it, and tries again"
                .formatted(file.path(), damage));
  }

  public TableFile file() {
    return new TableFile(path);
  }

  /** Whether the sums of that minute would be made from a part of its inputs. */
  public boolean holdsUpMinute(String service, long minute) {
    return touches(service, minute, CallSums.MINUTE_NANOS);
  }

  /** Likewise. An hour needs no calls, only its minutes' sums. */
  public boolean holdsUpHour(String service, long hour) {
    return !file().table().holdsCalls() && touches(service, hour, HostHour.NANOS);
  }

  private boolean touches(String service, long start, long nanos) {
    // The ledger's and the hours' files give the start of their last hour.
    long end = file().table().holdsCalls() ? latest : latest + HostHour.NANOS - 1;
    return start <= end
        && start + nanos > earliest
        && (firstService == null
            || lastService == null
            || (FileStats.KEY_ORDER.compare(firstService, service) <= 0
                && FileStats.KEY_ORDER.compare(service, lastService) <= 0));
  }
}
