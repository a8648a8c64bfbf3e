package dev.joulebook.ingest.importing.otlp;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.google.protobuf.ByteString;
import dev.joulebook.ingest.importing.calls.Attributes;
import dev.joulebook.ingest.importing.calls.CallSink;
import dev.joulebook.ingest.importing.calls.UnreadableBatch;
import dev.joulebook.model.BadInputException;
import dev.joulebook.model.BadInputException.Code;
import dev.joulebook.model.Numbers;
import io.opentelemetry.proto.common.v1.AnyValue;
import io.opentelemetry.proto.common.v1.KeyValue;
import io.opentelemetry.proto.trace.v1.Span;
import io.opentelemetry.proto.trace.v1.Status;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Reads export requests in OTLP's JSON, and in Tempo's dialects of it. Protobuf's own JSON parser
 * would misread their hexadecimal ids, and hold every prompt. A value of the wrong kind becomes one
 * that {@link SpanConverter} rejects, so it costs only its span.
 */
final class OtlpJson {
  private static final int MOST_SPANS_OF_A_RESOURCE = 1_000_000;
  private static final ByteString NO_ID = ByteString.copyFrom(new byte[1]);

  @FunctionalInterface
  private interface FieldReader {
    void read(String name) throws IOException;
  }

  @FunctionalInterface
  private interface ElementReader {
    void read() throws IOException;
  }

  /** {@code span} is null for one that has not the shape of a span. */
  private record Placed(@Nullable Span span, long line) {}

  private final SpanConverter converter;
  private final CallSink sink;
  private final JsonParser json;
  private long spans;

  OtlpJson(SpanConverter converter, CallSink sink, JsonParser json) {
    this.converter = converter;
    this.sink = sink;
    this.json = json;
  }

  /** One request, several in a row, or a list of them. */
  void read() throws IOException {
    try (json) {
      while (json.nextToken() != null) {
        if (json.isExpectedStartArrayToken()) {
          eachElement(this::request);
        } else {
          request();
        }
      }
    } catch (JsonProcessingException broken) {
      throw UnreadableBatch.of(broken);
    }
  }

  private void request() throws IOException {
    require(JsonToken.START_OBJECT);
    eachField(
        name -> {
          switch (name) {
            case "resourceSpans", "resource_spans", "batches" -> eachObject(this::resourceSpans);
            // The query APIs of Tempo and Jaeger wrap it.
            case "trace", "result" -> {
              if (json.isExpectedStartObjectToken()) {
                request();
              }
            }
            default -> {}
          }
        });
  }

  private void resourceSpans() throws IOException {
    List<KeyValue> given = new ArrayList<>();
    // The resource may come after its spans.
    List<Placed> held = new ArrayList<>();
    eachField(
        name -> {
          switch (name) {
            case "resource" -> eachField(key -> attributes(key, given::add));
            case "scopeSpans", "scope_spans", "instrumentationLibrarySpans" ->
                eachObject(() -> eachField(key -> spans(key, held)));
            default -> {}
          }
        });
    Attributes resource = converter.attributes(given);
    for (Placed each : held) {
      sink.atLine(each.line());
      spans++;
      if (each.span() == null) {
        sink.reject(
            new BadInputException(
                    Code.MALFORMED, "not a span; give an object whose attributes are a list")
                .at("span " + spans));
      } else {
        converter.convert(each.span(), resource, spans, sink);
      }
    }
  }

  private void spans(String field, List<Placed> held) throws IOException {
    if (!field.equals("spans")) {
      return;
    }
    require(JsonToken.START_ARRAY);
    eachElement(
        () -> {
          if (held.size() == MOST_SPANS_OF_A_RESOURCE) {
            throw new UnreadableBatch(Code.TOO_LARGE, "a batch has over a million spans; split it");
          }
          long line = json.currentTokenLocation().getLineNr();
          held.add(new Placed(span(), line));
        });
  }

  private @Nullable Span span() throws IOException {
    Span.Builder span = Span.newBuilder();
    boolean[] shaped = {json.isExpectedStartObjectToken()};
    eachField(
        name -> {
          switch (name) {
            case "traceId", "trace_id" -> span.setTraceId(id(SpanConverter.TRACE_ID_BYTES));
            case "spanId", "span_id" -> span.setSpanId(id(SpanConverter.SPAN_ID_BYTES));
            case "parentSpanId", "parent_span_id" ->
                span.setParentSpanId(id(SpanConverter.SPAN_ID_BYTES));
            case "traceState", "trace_state" -> span.setTraceState(text());
            case "startTimeUnixNano", "start_time_unix_nano" -> span.setStartTimeUnixNano(nanos());
            case "endTimeUnixNano", "end_time_unix_nano" -> span.setEndTimeUnixNano(nanos());
            case "events" -> eachElement(() -> span.addEvents(event()));
            case "status" ->
                eachField(
                    key -> {
                      if (key.equals("code") && (text().equals("2") || text().endsWith("ERROR"))) {
                        span.getStatusBuilder().setCode(Status.StatusCode.STATUS_CODE_ERROR);
                      }
                    });
            case "attributes" -> {
              shaped[0] &= json.isExpectedStartArrayToken();
              attributes(name, span::addAttributes);
            }
            default -> {}
          }
        });
    return shaped[0] ? span.build() : null;
  }

  private Span.Event event() throws IOException {
    Span.Event.Builder event = Span.Event.newBuilder();
    eachField(
        name -> {
          switch (name) {
            case "name" -> event.setName(text());
            case "timeUnixNano", "time_unix_nano" -> event.setTimeUnixNano(nanos());
            default -> attributes(name, event::addAttributes);
          }
        });
    return event.build();
  }

  private void attributes(String field, Consumer<KeyValue> wanted) throws IOException {
    if (!field.equals("attributes")) {
      return;
    }
    eachElement(
        () -> {
          KeyValue.Builder pair = KeyValue.newBuilder();
          eachField(
              name -> {
                if (name.equals("key")) {
                  pair.setKey(text());
                } else if (name.equals("value")
                    && (pair.getKey().isEmpty() || converter.reads(pair.getKey()))) {
                  pair.setValue(value());
                }
              });
          if (pair.hasValue() && converter.reads(pair.getKey())) {
            wanted.accept(pair.build());
          }
        });
  }

  private AnyValue value() throws IOException {
    AnyValue.Builder value = AnyValue.newBuilder();
    eachField(
        name -> {
          switch (name) {
            case "stringValue", "string_value", "boolValue", "bool_value" ->
                value.setStringValue(text());
            case "intValue", "int_value", "doubleValue", "double_value" -> number(value);
            case "arrayValue", "array_value" ->
                eachField(
                    values -> eachElement(() -> value.getArrayValueBuilder().addValues(value())));
            default -> {}
          }
        });
    return value.build();
  }

  private void number(AnyValue.Builder value) throws IOException {
    if (json.hasToken(JsonToken.VALUE_NUMBER_FLOAT)) {
      value.setDoubleValue(json.getDoubleValue());
      return;
    }
    try {
      value.setIntValue(Long.parseLong(text()));
    } catch (NumberFormatException other) {
      value.setStringValue(text());
    }
  }

  private long nanos() throws IOException {
    try {
      return Long.parseLong(text());
    } catch (NumberFormatException other) {
      // JavaScript writes a large number with an exponent.
      return Numbers.decimal(text()).map(number -> (long) number.doubleValue()).orElse(0L);
    }
  }

  /** Tempo's API writes base64, and its exports drop leading zeros. */
  private ByteString id(int bytes) throws IOException {
    String text = text();
    int lacking = 2 * bytes - text.length();
    try {
      return ByteString.copyFrom(
          text.endsWith("=")
              ? Base64.getDecoder().decode(text)
              : HexFormat.of()
                  .parseHex(
                      lacking > 0 && lacking <= bytes && !text.isEmpty()
                          ? "0".repeat(lacking) + text
                          : text));
    } catch (IllegalArgumentException notAnId) {
      return NO_ID;
    }
  }

  private String text() throws IOException {
    return json.currentToken().isScalarValue() ? json.getText() : "?";
  }

  /** Passes over nulls, over what the reader leaves unread, and over a value that is no object. */
  private void eachField(FieldReader reader) throws IOException {
    if (!json.isExpectedStartObjectToken()) {
      return;
    }
    for (String name = json.nextFieldName(); name != null; name = json.nextFieldName()) {
      if (json.nextToken() != JsonToken.VALUE_NULL) {
        reader.read(name);
        json.skipChildren();
      }
    }
  }

  private void eachElement(ElementReader reader) throws IOException {
    if (!json.isExpectedStartArrayToken()) {
      return;
    }
    while (json.nextToken() != JsonToken.END_ARRAY) {
      reader.read();
      json.skipChildren();
    }
  }

  /** For the lists around the spans, where passing over a wrong value would lose them unseen. */
  private void eachObject(ElementReader reader) throws IOException {
    require(JsonToken.START_ARRAY);
    eachElement(
        () -> {
          require(JsonToken.START_OBJECT);
          reader.read();
        });
  }

  private void require(JsonToken token) throws UnreadableBatch {
    if (!json.hasToken(token)) {
      throw new UnreadableBatch(
          Code.MALFORMED,
          "JSON, but not OTLP traces; give an object with the lists resourceSpans, scopeSpans and spans");
    }
  }
}
