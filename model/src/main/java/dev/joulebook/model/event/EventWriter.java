package dev.joulebook.model.event;

import com.fasterxml.jackson.core.JsonGenerator;
import dev.joulebook.model.Json;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Writes events as JSON. Fields at their default are left out, except in flat events. */
public final class EventWriter {
  private final JsonGenerator json;

  private EventWriter(JsonGenerator json) {
    this.json = json;
  }

  /** The event as one line, without a line break. */
  public static String line(Event event) {
    StringWriter text = new StringWriter();
    try (JsonGenerator json = Json.FACTORY.createGenerator(text)) {
      new EventWriter(json).write(event);
    } catch (IOException impossible) {
      throw new UncheckedIOException(impossible);
    }
    return text.toString();
  }

  /** Appends the event and a line break. */
  public static void append(Event event, ByteArrayOutputStream message) {
    try (JsonGenerator json = Json.FACTORY.createGenerator(message)) {
      new EventWriter(json).write(event);
      json.writeRaw('\n');
    } catch (IOException impossible) {
      throw new UncheckedIOException(impossible);
    }
  }

  /** The value of the event's {@code type} field. */
  public static String type(RunFact fact) {
    if (fact instanceof RunDeclaration) {
      return "run";
    } else if (fact instanceof RunEnd) {
      return "run_end";
    } else if (fact instanceof Verdict) {
      return "verdict";
    } else if (fact instanceof Totals) {
      return "totals";
    } else if (fact instanceof Frozen) {
      return "frozen";
    }
    return fact instanceof ReportedFigure ? "reported_figure" : "flag";
  }

  private void write(Event event) throws IOException {
    json.writeStartObject();
    if (event instanceof RunFact fact) {
      field("type", type(fact));
      field("run", fact.run());
      fact(fact);
      unlessDefault("version", fact.version(), 0);
    } else if (event instanceof Barrier barrier) {
      field("type", "barrier");
      field("token", barrier.token());
    } else {
      columns(event);
    }
    json.writeEndObject();
  }

  private void columns(Event event) throws IOException {
    EventSchema schema = EventSchema.of(event.getClass());
    field("type", schema.type());
    for (EventField field : schema.fields()) {
      Object value = field.column().valueIn(event);
      if (event instanceof FlatEvent || !Objects.equals(value, field.fallback())) {
        field(field.name(), value);
      }
    }
  }

  private void fact(RunFact fact) throws IOException {
    if (fact instanceof RunDeclaration declaration) {
      // Nulls are written here: they clear a key.
      for (Map.Entry<String, @Nullable Object> key : declaration.contract().byLabel().entrySet()) {
        json.writeFieldName(key.getKey());
        Json.write(json, key.getValue());
      }
      unlessDefault("override", declaration.override(), false);
    } else if (fact instanceof RunEnd end) {
      field("requests", end.requests());
    } else if (fact instanceof Verdict verdict) {
      field("task", verdict.task());
      field("passed", verdict.passed());
    } else if (fact instanceof Totals totals) {
      field("duration_s", totals.durationS());
      field("attempts", totals.attempts());
      field("ok_requests", totals.okRequests());
      field("input_tokens", totals.inputTokens());
      field("output_tokens", totals.outputTokens());
      for (Map.Entry<String, Double> latency : totals.latenciesMs().entrySet()) {
        field(latency.getKey(), latency.getValue());
      }
    } else if (fact instanceof ReportedFigure figure) {
      field("name", figure.name());
      field("reported", figure.reported());
      field("explanation", figure.explanation());
    } else if (fact instanceof ProducerFlag flag) {
      field("code", flag.code());
      field("message", flag.message());
    } else if (fact instanceof Frozen frozen) {
      field("result", frozen.json());
    }
  }

  private void unlessDefault(String name, Object value, Object fallback) throws IOException {
    field(name, value.equals(fallback) ? null : value);
  }

  private void field(String name, @Nullable Object value) throws IOException {
    if (value != null) {
      json.writeFieldName(name);
      Json.write(json, value);
    }
  }
}
