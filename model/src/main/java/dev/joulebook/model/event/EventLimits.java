package dev.joulebook.model.event;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.joulebook.model.BadInputException;
import dev.joulebook.model.BadInputException.Code;
import dev.joulebook.model.Fields;
import dev.joulebook.model.Words;
import dev.joulebook.model.contract.Contract;
import dev.joulebook.model.contract.ContractKey;
import dev.joulebook.model.contract.ValueKind;
import dev.joulebook.model.table.Column;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The last check before the archive, for files and Kafka alike: what passes can be read back,
 * settled and added up. Reading an event does not apply it, so that whatever an earlier release
 * stored still opens.
 */
public final class EventLimits {
  /** Far above any real count or figure, and low enough that thousands of them still add up. */
  public static final long LARGEST = 1_000_000_000_000_000L;

  private static final double SHORTEST_RUN_S = 1e-6;
  private static final int LONGEST_LIST = 65_536;

  /** Leaves room for the other events of its message. */
  private static final int LONGEST_EVENT_BYTES = EventReader.LONGEST_MESSAGE - (1 << 20);

  private EventLimits() {}

  /** Throws a {@link BadInputException} that names the value at fault. */
  public static void check(Event event) {
    // These have no other limits than those of their types, and come by the million.
    if (event instanceof Request
        || event instanceof Call
        || event instanceof Span
        || event instanceof PowerSample
        || (event instanceof Gauge gauge && isPlain(gauge))) {
      return;
    }
    if (event instanceof RunDeclaration declaration) {
      checkContract(declaration.contract());
    } else if (event instanceof Totals totals) {
      checkTotals(totals);
    } else if (event instanceof ReportedFigure figure) {
      checkSize("reported", figure.reported());
    } else if (event instanceof FlatEvent flat) {
      checkColumns(flat);
    }
    String line = EventWriter.line(event);
    if (line.getBytes(UTF_8).length > LONGEST_EVENT_BYTES) {
      throw new BadInputException(Code.TOO_LARGE, "the event is over 7 MiB; shorten its texts");
    }
    // An importer makes its events directly, so none has been read yet.
    Event unused = EventReader.read(line);
  }

  private static boolean isPlain(Gauge gauge) {
    return Fields.isPlainName(gauge.host())
        && Fields.isPlainName(gauge.source())
        && Fields.isPlainName(gauge.name());
  }

  /** Settling applies this one again, to the totals that an earlier release let in. */
  public static void checkTotals(Totals totals) {
    checkSize("attempts", totals.attempts());
    checkSize("ok_requests", totals.okRequests());
    checkSize("input_tokens", totals.inputTokens());
    checkSize("output_tokens", totals.outputTokens());
    totals.latenciesMs().forEach(EventLimits::checkSize);
    Double seconds = totals.durationS();
    if (seconds != null && seconds > 0 && seconds < SHORTEST_RUN_S) {
      throw new BadInputException(
          "duration_s is %s, under a microsecond; give the run's seconds".formatted(seconds));
    }
  }

  private static void checkContract(Contract contract) {
    try {
      for (ContractKey key : contract.keys()) {
        if (key.kind() == ValueKind.NUMBER) {
          checkSize(key.label(), contract.number(key));
        }
        // Other lists hold text, which is compared with nothing.
        checkNames(key.label(), key == ContractKey.TAGS ? List.of() : contract.list(key));
      }
    } catch (BadInputException bad) {
      throw new BadInputException(Code.BAD_CONTRACT, bad.reason());
    }
  }

  private static void checkColumns(FlatEvent event) {
    for (Column column : Column.of(event.getClass())) {
      if (column.kind() != Column.Kind.TIME && column.valueIn(event) instanceof Number number) {
        checkSize(column.name(), number);
      }
    }
    if (event instanceof Assignment assignment) {
      checkContract(Contract.EMPTY.with(ContractKey.GPUS, assignment.gpus()));
    } else if (event instanceof Hold hold) {
      checkNames("gpus", hold.gpus());
    }
  }

  private static void checkNames(String key, List<String> names) {
    if (names.size() > LONGEST_LIST) {
      throw new BadInputException(
          "%s lists over %s; list fewer".formatted(key, Words.count(LONGEST_LIST, "name")));
    }
    names.forEach(name -> Fields.nameOf("a name in " + key, name));
  }

  private static void checkSize(String name, @Nullable Number value) {
    if (value != null && !(Math.abs(value.doubleValue()) <= (double) LARGEST)) {
      throw new BadInputException(
          "%s is %s, beyond the limit of 1e15; check its unit, or leave it out if it is unknown"
              .formatted(name, value));
    }
  }
}
