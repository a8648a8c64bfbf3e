package dev.joulebook.model.event;

import static java.util.Objects.requireNonNullElse;

import dev.joulebook.model.BadInputException;
import dev.joulebook.model.BadInputException.Code;
import dev.joulebook.model.Fields;
import dev.joulebook.model.Json;
import dev.joulebook.model.Words;
import dev.joulebook.model.contract.Contract;
import dev.joulebook.model.table.Table;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Turns named values into events, for the wire and for every file that uses our vocabulary. */
public final class EventReader {
  /** The most bytes that a Kafka message, and so one event, may have. */
  public static final int LONGEST_MESSAGE = 8 << 20;

  public static final Set<String> REQUEST_FIELDS = EventSchema.of(Request.class).names();
  public static final Set<String> POWER_FIELDS = EventSchema.of(PowerSample.class).names();

  /** Room is left above, so that an amendment can always take the highest version plus one. */
  static final int HIGHEST_VERSION = 2_000_000_000;

  static final int LONGEST_PROSE = 2000;

  private static final Set<String> NOT_CONTRACT = Set.of("type", "run", "version", "override");
  private static final List<Class<? extends FlatEvent>> FLAT_EVENTS = Table.flatEvents();

  /** A type of event that is read without a map of its fields. */
  record Plentiful(EventSchema schema, Function<EventSchema.Values, Event> complete) {}

  static final Map<String, Plentiful> PLENTIFUL =
      Map.of(
          "request", new Plentiful(EventSchema.of(Request.class), Request::complete),
          "call", new Plentiful(EventSchema.of(Call.class), Call::complete),
          "span", new Plentiful(EventSchema.of(Span.class), Span::complete));

  private EventReader() {}

  public static Event read(String line) {
    return read(new Fields(Json.readObject(line), null));
  }

  public static Event read(Fields fields) {
    String type = fields.required("type", fields::name).toLowerCase(Locale.ROOT);
    return switch (type) {
      case "request" -> request(fields);
      case "power" -> power(fields);
      case "run" -> declaration(fields);
      case "run_end" ->
          new RunEnd(run(fields), fields.required("requests", fields::total), version(fields));
      case "verdict" -> verdict(fields);
      case "call" -> Call.complete(EventSchema.of(Call.class).read(fields));
      case "span" -> Span.complete(EventSchema.of(Span.class).read(fields));
      case "service" -> Service.read(fields);
      case "totals" -> totals(fields);
      case "reported_figure" ->
          new ReportedFigure(
              run(fields),
              fields.required("name", fields::name),
              fields.required("reported", fields::number),
              prose(fields, "explanation"),
              version(fields));
      case "flag" ->
          new ProducerFlag(
              run(fields),
              fields.required("code", fields::name),
              fields.required("message", name -> prose(fields, name)),
              version(fields));
      case "reject" -> byColumns(Reject.class, fields);
      case "assignment" -> Assignment.read(fields, version(fields));
      case "usage" -> Usage.read(fields);
      case "host", "hold", "owner", "tariff" -> LedgerFields.readStrictly(flatEvent(type), fields);
      case "statement_line" -> StatementLine.read(fields);
      case "deletion" -> Deletion.read(fields);
      case "frozen" -> Frozen.read(run(fields), fields, version(fields));
      case "barrier" -> new Barrier(fields.required("token", fields::name));
      default -> byColumns(flatEvent(type), fields);
    };
  }

  public static Request request(Fields fields) {
    return Request.read(fields);
  }

  public static PowerSample power(Fields fields) {
    return byColumns(PowerSample.class, fields);
  }

  private static <T> T byColumns(Class<T> record, Fields fields) {
    return EventSchema.of(record).read(fields).toRecord(record);
  }

  private static Class<? extends FlatEvent> flatEvent(String type) {
    for (Class<? extends FlatEvent> record : FLAT_EVENTS) {
      if (EventSchema.of(record).type().equals(type)) {
        return record;
      }
    }
    throw new BadInputException(
        Code.UNKNOWN_TYPE,
        "unknown type %s; use run, request, verdict, run_end, call, service, power, gauge, host, hold, owner, tariff, assignment or usage"
            .formatted(Words.quote(type)));
  }

  private static Event verdict(Fields fields) {
    if (fields.raw("run") == null && fields.raw("service") != null) {
      return byColumns(ServiceVerdict.class, fields);
    }
    return new Verdict(
        run(fields),
        fields.required("task", fields::name),
        fields.required("passed", fields::truth),
        version(fields));
  }

  private static RunDeclaration declaration(Fields fields) {
    Contract contract = Contract.read(fields, NOT_CONTRACT);
    contract.requireConsistent();
    return new RunDeclaration(
        run(fields),
        contract,
        version(fields),
        requireNonNullElse(fields.truth("override"), false));
  }

  private static Totals totals(Fields fields) {
    SortedMap<String, Double> latencies = new TreeMap<>();
    for (String name : fields.names()) {
      Double value = Totals.LATENCY_NAME.matcher(name).matches() ? fields.number(name) : null;
      if (value != null) {
        latencies.put(name, value);
      }
    }
    return new Totals(
        run(fields),
        fields.number("duration_s"),
        fields.total("attempts"),
        fields.total("ok_requests"),
        fields.total("input_tokens"),
        fields.total("output_tokens"),
        latencies,
        version(fields));
  }

  private static @Nullable String prose(Fields fields, String name) {
    String text = fields.text(name);
    return text == null ? null : Words.shorten(text, LONGEST_PROSE);
  }

  private static String run(Fields fields) {
    return fields.required("run", fields::name);
  }

  private static int version(Fields fields) {
    Long version = fields.integer("version", 0, HIGHEST_VERSION);
    return version == null ? 0 : version.intValue();
  }
}
