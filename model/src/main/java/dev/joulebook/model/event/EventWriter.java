package dev.joulebook.model.event;

import com.fasterxml.jackson.core.JsonGenerator;
import dev.joulebook.model.Json;
import dev.joulebook.model.table.Column;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Writes events as JSON. Fields at their default are left out. */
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
    if (event instanceof Request request) {
      request(request);
    } else if (event instanceof PowerSample sample) {
      power(sample);
    } else if (event instanceof RunFact fact) {
      field("type", type(fact));
      field("run", fact.run());
      fact(fact);
      unlessDefault("version", fact.version(), 0);
    } else if (event instanceof Reject reject) {
      field("type", "reject");
      field("id", reject.id());
      field("origin", reject.origin());
      field("line", reject.line());
      field("code", reject.code());
      field("reason", reject.reason());
      field("run", reject.run());
    } else if (event instanceof FlatEvent flat) {
      field("type", flat.type());
      for (Column column : Column.of(flat.getClass())) {
        field(column.name(), column.valueIn(flat));
      }
    } else if (event instanceof Barrier barrier) {
      field("type", "barrier");
      field("token", barrier.token());
    }
    json.writeEndObject();
  }

  private void request(Request request) throws IOException {
    field("type", "request");
    field("run", request.run());
    field("id", request.id());
    field("task", request.task());
    unlessDefault("step", request.step(), 0);
    field("steps", request.steps());
    unlessDefault("attempt", request.attempt(), 1);
    field("class", request.workloadClass());
    unlessDefault("phase", request.phase(), Phase.MEASURE);
    field("scheduled_at", request.scheduledAt());
    field("sent_at", request.sentAt());
    field("first_token_at", request.firstTokenAt());
    field("ended_at", request.endedAt());
    field("input_tokens", request.inputTokens());
    field("output_tokens", request.outputTokens());
    unlessDefault("first_chunk_tokens", request.firstChunkTokens(), 1);
    field("cached_tokens", request.cachedTokens());
    field("reasoning_tokens", request.reasoningTokens());
    field("status", request.status());
    field("error", request.error());
    field("passed", request.passed());
    field("chunk_gaps_us", request.chunkGapsUs());
    unlessDefault("version", request.version(), 0);
  }

  private void power(PowerSample sample) throws IOException {
    field("type", "power");
    field("host", sample.host());
    field("meter", sample.meter());
    field("boundary", sample.boundary());
    field("sampled_at", sample.sampledAt());
    field("watts", sample.watts());
    field("joules_total", sample.joulesTotal());
    field("source", sample.source());
    unlessDefault("version", sample.version(), 0);
    field("clock_skew_ms", sample.clockSkewMs());
    field("refresh_s", sample.refreshS());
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
