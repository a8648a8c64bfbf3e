package dev.joulebook.warehouse.archive;

import dev.joulebook.model.event.Assignment;
import dev.joulebook.model.event.EventReader;
import dev.joulebook.model.event.EventSchema;
import dev.joulebook.model.event.Hold;
import dev.joulebook.model.event.Host;
import dev.joulebook.model.event.Owner;
import dev.joulebook.model.event.Service;
import dev.joulebook.model.table.Table;
import dev.joulebook.warehouse.Database;
import java.util.List;

/**
 * The stored events that say what services promise and which hardware they have, less the holds and
 * assignments that ended before some instant. Each list is in the order of its events' starts.
 */
public record StoredTerms(
    List<Service> services,
    List<Owner> owners,
    List<Host> hosts,
    List<Hold> holds,
    List<Assignment> assignments) {
  public static final StoredTerms NONE =
      new StoredTerms(List.of(), List.of(), List.of(), List.of(), List.of());

  public static final List<Table> TABLES =
      List.of(Table.SERVICES, Table.OWNERS, Table.HOSTS, Table.HOLDS, Table.ASSIGNMENTS);

  /**
   * As the view {@code holds}, but it skips the files of old holds. A correction may end one early.
   */
  private static final String RECENT_HOLDS =
      """
      (SELECT * REPLACE (epoch_ns(valid_from) AS valid_from, epoch_ns(valid_to) AS valid_to)
       FROM (
         FROM (FROM _holds WHERE valid_to > %1$s UNION ALL FROM _holds WHERE version > 0)
         QUALIFY row_number() OVER (
           PARTITION BY host, holder, valid_from
           ORDER BY version DESC, valid_to DESC, gpus, accelerators, namespace, account, team, service) = 1)
       WHERE valid_to > %1$s AND valid_to > valid_from)""";

  public static StoredTerms since(long instant, Database database) {
    return new StoredTerms(
        read(Service.class, "services", "valid_from, service", database),
        read(Owner.class, "owners", "valid_from, match", database),
        read(Host.class, "hosts", "valid_from, host", database),
        read(
            Hold.class,
            RECENT_HOLDS.formatted("make_timestamp_ns(" + instant + ")"),
            "valid_from, holder",
            database),
        read(
            Assignment.class,
            "(FROM assignments WHERE valid_to IS NULL OR epoch_ns(valid_to) > %d)"
                .formatted(instant),
            "valid_from, gpus",
            database));
  }

  /** The events of one kind, from their view or a subquery over it. */
  public static <T> List<T> read(Class<T> record, String rows, String order, Database database) {
    if (database.catalog().files(Table.of(record)).isEmpty()) {
      return List.of();
    }
    return database
        .query(
            "SELECT '%s' AS type, * FROM %s ORDER BY %s"
                .formatted(EventSchema.typeOf(record), rows, order))
        .named()
        .stream()
        .map(row -> record.cast(EventReader.read(row)))
        .toList();
  }
}
