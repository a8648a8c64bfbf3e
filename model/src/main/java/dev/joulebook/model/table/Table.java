package dev.joulebook.model.table;

import dev.joulebook.model.Words;
import dev.joulebook.model.event.Assignment;
import dev.joulebook.model.event.Call;
import dev.joulebook.model.event.Deletion;
import dev.joulebook.model.event.FlatEvent;
import dev.joulebook.model.event.Gauge;
import dev.joulebook.model.event.Hold;
import dev.joulebook.model.event.Host;
import dev.joulebook.model.event.Owner;
import dev.joulebook.model.event.PowerSample;
import dev.joulebook.model.event.PublishedResult;
import dev.joulebook.model.event.Reject;
import dev.joulebook.model.event.Request;
import dev.joulebook.model.event.Service;
import dev.joulebook.model.event.ServiceVerdict;
import dev.joulebook.model.event.Span;
import dev.joulebook.model.event.StatementLine;
import dev.joulebook.model.event.Tariff;
import dev.joulebook.model.event.Usage;
import dev.joulebook.model.result.CallSums;
import dev.joulebook.model.result.HostHour;
import dev.joulebook.model.result.LedgerLine;
import dev.joulebook.model.result.RequestShare;
import dev.joulebook.model.result.RunResult;
import dev.joulebook.model.result.ServiceHour;
import java.time.LocalDate;
import java.util.Arrays;
import java.util.List;
import java.util.Set;

/** The tables of a warehouse. A schema may only gain columns, since old files stay as they are. */
public enum Table {
  REQUESTS(Request.class),
  POWER(PowerSample.class),
  RUN_EVENTS(RunEventRow.class),
  REJECTS(Reject.class),
  RESULTS(RunResult.class),
  PUBLISHED(PublishedResult.class),
  ASSIGNMENTS(Assignment.class),
  USAGE(Usage.class),
  STATEMENT_LINES(StatementLine.class),
  HOST_HOURS(HostHour.class),
  REQUEST_SHARES(RequestShare.class),
  DELETIONS(Deletion.class),
  HOSTS(Host.class),
  HOLDS(Hold.class),
  OWNERS(Owner.class),
  TARIFFS(Tariff.class),
  GAUGES(Gauge.class),
  LEDGER_LINES(LedgerLine.class),
  HOLDER_LINES(LedgerLine.class),
  CALLS(Call.class),
  SPANS(Span.class),
  SERVICES(Service.class),
  SERVICE_VERDICTS(ServiceVerdict.class),
  TRACED_CALLS(Call.class),
  CALL_SUMS(CallSums.class),
  SERVICE_HOURS(ServiceHour.class);

  /** The events that runs and host-hours are computed from. */
  public static final Set<Table> SETTLED_FROM =
      Set.of(REQUESTS, POWER, RUN_EVENTS, ASSIGNMENTS, HOSTS, HOLDS, OWNERS, TARIFFS, GAUGES);

  /** Those of them that belong to a run. */
  public static final Set<Table> OF_RUNS = Set.of(REQUESTS, RUN_EVENTS);

  /** What service-hours are computed from, directly or by way of each other. */
  public static final Set<Table> OF_TRAFFIC =
      Set.of(CALLS, SPANS, SERVICES, SERVICE_VERDICTS, TRACED_CALLS, CALL_SUMS, LEDGER_LINES);

  /** The settle job's output. */
  public static final Set<Table> COMPUTED =
      Set.of(
          RESULTS,
          HOST_HOURS,
          REQUEST_SHARES,
          LEDGER_LINES,
          HOLDER_LINES,
          TRACED_CALLS,
          CALL_SUMS,
          SERVICE_HOURS);

  /** The folder, inside a warehouse, that holds a folder per table. */
  public static final String ROOT = "tables";

  /**
   * The folder, beside the tables' own, where the archive job of formats 1 and 2 acknowledged
   * barriers.
   */
  public static final String BARRIERS = ".barriers";

  /** The folder, beside the tables' own, where the settle job lists the hours that failed. */
  public static final String FAILURES = ".failures";

  private final Class<? extends Record> row;

  Table(Class<? extends Record> row) {
    this.row = row;
  }

  public static Table of(Class<?> row) {
    return Arrays.stream(values()).filter(table -> table.row == row).findFirst().orElseThrow();
  }

  /** The records of the flat events, which a line above is enough to make known. */
  public static List<Class<? extends FlatEvent>> flatEvents() {
    return Arrays.stream(values())
        .filter(table -> FlatEvent.class.isAssignableFrom(table.row))
        .<Class<? extends FlatEvent>>map(table -> table.row.asSubclass(FlatEvent.class))
        .distinct()
        .toList();
  }

  public Class<? extends Record> row() {
    return row;
  }

  /**
   * Whether it has a folder for each UTC day. A hold lies in that of its start, a call in that of
   * its end.
   */
  public boolean isDaily() {
    return this == POWER || this == GAUGES || this == HOLDS || holdsCalls();
  }

  /** Whether it has a row for each production call, or for each span of one. */
  public boolean holdsCalls() {
    return this == CALLS || this == SPANS || this == TRACED_CALLS;
  }

  public String folder() {
    return Words.label(this);
  }

  /** For a table that has a folder for each day or month. */
  public String folder(LocalDate first) {
    return folder() + "/" + first;
  }

  /** The columns by which a merged file is sorted, so that queries can skip its row groups. */
  public List<String> sortOrder() {
    return switch (this) {
      case POWER, GAUGES -> List.of("host", "sampled_at");
      case HOLDS -> List.of("valid_from");
      case REQUESTS -> List.of("run", "sent_at");
      case HOST_HOURS -> List.of("boundary", "hour", "host");
      case LEDGER_LINES, HOLDER_LINES -> List.of("hour", "host");
      case CALLS, SPANS, TRACED_CALLS -> List.of("ended_at");
      case CALL_SUMS -> List.of("cohort", "service");
      case SERVICE_HOURS -> List.of("hour", "service");
      case PUBLISHED -> List.of("id");
      case ASSIGNMENTS -> List.of("host");
      case DELETIONS -> List.of("subject");
      case USAGE -> List.of("started_at");
      case STATEMENT_LINES -> List.of("month");
      case RUN_EVENTS, REJECTS, RESULTS, REQUEST_SHARES -> List.of("run");
      default -> List.of(columns().get(0).name());
    };
  }

  public List<Column> columns() {
    return Column.of(row);
  }
}
