package dev.joulebook.ingest.importing;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.joulebook.ingest.text.InputFile;
import dev.joulebook.model.BadInputException;
import dev.joulebook.model.Numbers;
import dev.joulebook.model.Times;
import dev.joulebook.model.contract.Contract;
import dev.joulebook.model.contract.ContractHistory;
import dev.joulebook.model.contract.ContractKey;
import dev.joulebook.model.event.Event;
import dev.joulebook.model.event.EventColumns;
import dev.joulebook.model.event.ReportedFigure;
import dev.joulebook.model.event.Request;
import dev.joulebook.model.event.RequestLedger;
import dev.joulebook.model.event.RunFact;
import dev.joulebook.model.event.Totals;
import dev.joulebook.model.table.ColumnVector;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What an import has read of one run so far. */
final class RunDraft {
  /** How far its name says that a stored run of that name came from the same file. */
  enum Origin {
    /** Given as events, which no importer can have misread. */
    EVENTS,
    NAMED_BY_USER,
    NAMED_BY_CONTENT
  }

  private final String name;
  private final List<RunFact> declared = new ArrayList<>();
  private final List<ReportedFigure> reported = new ArrayList<>();
  private Origin origin = Origin.EVENTS;
  private RequestLedger requests = RequestLedger.ofIdsAlone();
  private Contract overrides = Contract.EMPTY;
  private Contract fallbacks = Contract.EMPTY;
  private @Nullable InputFile wholeIn;
  private long start = Long.MAX_VALUE;
  private long end = Long.MIN_VALUE;

  RunDraft(String name) {
    this.name = name;
  }

  String name() {
    return name;
  }

  /** The run's contract events, ends and totals. */
  List<RunFact> declared() {
    return declared;
  }

  List<ReportedFigure> reported() {
    return reported;
  }

  Origin origin() {
    return origin;
  }

  void cameAs(Origin how) {
    origin = how;
  }

  RequestLedger requests() {
    return requests;
  }

  /** Starts a ledger that keeps content too; give it each of the run's requests again. */
  void restartLedger() {
    requests = new RequestLedger();
  }

  Contract overrides() {
    return overrides;
  }

  Contract fallbacks() {
    return fallbacks;
  }

  boolean hasLoad() {
    return requests.size() > 0 || !Event.only(Totals.class, declared).isEmpty();
  }

  Contract contract() {
    return fallbacks.overlaidBy(ContractHistory.among(declared).current()).overlaidBy(overrides);
  }

  void add(Request request) {
    requests.add(request);
    start = Math.min(start, request.startedAt(true));
    end = Math.max(end, request.endedAt());
  }

  /** Only while its ledger is one of ids alone, since these have no fingerprints yet. */
  void add(EventColumns.Slice rows) {
    EventColumns columns = rows.columns();
    ColumnVector ids = columns.vector("id");
    ColumnVector versions = columns.vector("version");
    ColumnVector scheduledAt = columns.vector("scheduled_at");
    ColumnVector sentAt = columns.vector("sent_at");
    ColumnVector endedAt = columns.vector("ended_at");
    for (int row = rows.from(); row < rows.to(); row++) {
      String id = (String) requireNonNull(ids.get(row));
      requests.add(id, (int) versions.number(row), 0, sentAt.number(row), endedAt.number(row));
      start = Math.min(start, (scheduledAt.isNull(row) ? sentAt : scheduledAt).number(row));
      end = Math.max(end, endedAt.number(row));
    }
  }

  void override(Contract more) {
    for (Contract setting : more.settings()) {
      if (overrides.mentions(setting) && !overrides.agreesWith(setting)) {
        throw new BadInputException(
            "run %s is listed twice with different values of %s; list it once, or name each with run"
                .formatted(name, setting.name()));
      }
    }
    overrides = overrides.overlaidBy(more);
  }

  /** A value for a key that neither the files, the user nor the archive give. */
  void fallBackOn(ContractKey key, Object value) {
    fallbacks = Contract.EMPTY.with(key, value).overlaidBy(fallbacks);
  }

  void fallBackOnHosts(Collection<String> hosts) {
    List<String> all = new ArrayList<>(fallbacks.list(ContractKey.HOSTS));
    all.addAll(hosts);
    fallbacks = fallbacks.with(ContractKey.HOSTS, all);
  }

  /** For a format whose ids mean something only within one file. */
  void claimWhole(InputFile file) {
    if (wholeIn != null
        && !wholeIn.path().equals(file.path())
        && !wholeIn.digest().equals(file.digest())) {
      throw new BadInputException(
          "%s and %s would both be run %s; give each a name of its own, or add an id column"
              .formatted(wholeIn, file, name));
    }
    wholeIn = file;
  }

  /** The first and last instant of the run, where they are known. */
  Optional<Span> span() {
    Contract contract = contract();
    long from = requireNonNullElse(contract.integer(ContractKey.WINDOW_START), start);
    long to = requireNonNullElse(contract.integer(ContractKey.WINDOW_END), end);
    Long startedAt = contract.integer(ContractKey.STARTED_AT);
    if (isOnWallClock()) {
      return from <= to ? Optional.of(new Span(from, to)) : Optional.empty();
    }
    Optional<Long> nanos =
        "relative".equals(contract.text(ContractKey.REQUEST_CLOCK)) && from <= to
            ? Optional.of(to - from)
            : Event.only(Totals.class, declared).stream()
                .map(Totals::durationS)
                .filter(Objects::nonNull)
                .findAny()
                .map(seconds -> Math.round(seconds * 1e9));
    return startedAt == null
        ? Optional.empty()
        : nanos.map(length -> new Span(startedAt, startedAt + length));
  }

  /** Refuses to skip a start that cannot be told from the rest, or that is all of the run. */
  void requireSomeAfterSkip() {
    double skipS = requireNonNullElse(overrides.number(ContractKey.SKIP_FIRST_S), 0.0);
    if (skipS == 0 || !hasLoad()) {
      return;
    }
    Contract contract = contract();
    String what = requireNonNullElse(contract.text(ContractKey.IMPORTED_FROM), name);
    if (requests.size() == 0 || "none".equals(contract.text(ContractKey.REQUEST_CLOCK))) {
      throw new BadInputException(
          what
              + ": has no time for each request, so its start cannot be skipped; import it without --skip-first");
    }
    if (skipS >= Times.seconds(end - start)) {
      throw new BadInputException(
          "%s: lasts %s s, so --skip-first %s would leave nothing; skip less"
              .formatted(
                  what, Numbers.rounded(Times.seconds(end - start)), Numbers.rounded(skipS)));
    }
  }

  /** Whether its own times are true ones, so that it needs no start from the user. */
  boolean isOnWallClock() {
    Contract contract = contract();
    return "wall".equals(contract.text(ContractKey.REQUEST_CLOCK))
        && (requests.size() > 0 || contract.has(ContractKey.WINDOW_START));
  }
}
