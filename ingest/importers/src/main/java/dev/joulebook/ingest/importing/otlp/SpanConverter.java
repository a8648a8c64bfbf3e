package dev.joulebook.ingest.importing.otlp;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.google.protobuf.ByteString;
import dev.joulebook.ingest.importing.calls.Attributes;
import dev.joulebook.ingest.importing.calls.CallMapping;
import dev.joulebook.ingest.importing.calls.CallOutcome;
import dev.joulebook.ingest.importing.calls.CallSink;
import dev.joulebook.ingest.importing.calls.FirstToken;
import dev.joulebook.ingest.importing.calls.Redaction;
import dev.joulebook.ingest.importing.calls.Tally;
import dev.joulebook.ingest.importing.calls.TokenCounts;
import dev.joulebook.model.BadInputException;
import dev.joulebook.model.Fields;
import dev.joulebook.model.Times;
import dev.joulebook.model.event.Event;
import dev.joulebook.model.event.ServiceVerdict;
import dev.joulebook.model.event.Span;
import io.opentelemetry.proto.common.v1.AnyValue;
import io.opentelemetry.proto.common.v1.KeyValue;
import io.opentelemetry.proto.trace.v1.Status.StatusCode;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Makes our events of OpenTelemetry's spans, one span at a time. Any thread may use it. */
final class SpanConverter {
  static final int TRACE_ID_BYTES = 16;
  static final int SPAN_ID_BYTES = 8;

  /** What OpenTelemetry's SDKs call a service that has no name. */
  private static final String UNNAMED = "unknown_service";

  private final CallMapping mapping;
  private final GenAiNames names;
  private final Evaluations evaluations;

  SpanConverter(CallMapping mapping) {
    this.mapping = mapping;
    names = new GenAiNames(mapping);
    evaluations = new Evaluations(mapping, names.all);
  }

  boolean reads(String attribute) {
    return names.all.positionOf(attribute) >= 0;
  }

  Attributes attributes(List<KeyValue> given) {
    Attributes values = names.all.newRecord();
    for (KeyValue each : given) {
      int position = names.all.positionOf(each.getKey());
      if (position >= 0) {
        values.set(position, plain(each.getValue()));
      }
    }
    return values;
  }

  /** {@code number} counts the spans of a batch from 1. */
  void convert(
      io.opentelemetry.proto.trace.v1.Span span, Attributes resource, long number, CallSink sink) {
    Conversion conversion = new Conversion(span, resource);
    try {
      conversion.run();
    } catch (BadInputException fault) {
      sink.reject(Redaction.of(fault).at("span " + number));
      return;
    }
    conversion.events.forEach(sink::accept);
    conversion.tallies.forEach(sink::count);
  }

  /** A list stands for its first element, as with finish reasons and HTTP headers. */
  private static @Nullable Object plain(AnyValue value) {
    return switch (value.getValueCase()) {
      case STRING_VALUE -> value.getStringValue();
      case INT_VALUE -> value.getIntValue();
      case DOUBLE_VALUE -> value.getDoubleValue();
      case BOOL_VALUE -> value.getBoolValue();
      case ARRAY_VALUE ->
          value.getArrayValue().getValuesCount() == 0
              ? null
              : plain(value.getArrayValue().getValues(0));
      default -> null;
    };
  }

  /** Null for an id that is absent, or all zeros. */
  private static @Nullable String hex(String field, ByteString id, int bytes) {
    if (!id.isEmpty() && id.size() != bytes) {
      throw notAnId(field, bytes);
    }
    for (int i = 0; i < id.size(); i++) {
      if (id.byteAt(i) != 0) {
        return HexFormat.of().formatHex(id.toByteArray());
      }
    }
    return null;
  }

  private static String requiredHex(String field, ByteString id, int bytes) {
    String hex = hex(field, id, bytes);
    if (hex == null) {
      throw notAnId(field, bytes);
    }
    return hex;
  }

  private static BadInputException notAnId(String field, int bytes) {
    return new BadInputException(
        "%s is not an id; give %d bytes, in JSON as hexadecimal, and not all zero"
            .formatted(field, bytes));
  }

  private static long time(String field, long nanos) {
    if (nanos < Times.BEGINNING || nanos >= Times.END) {
      throw new BadInputException(field + " is missing or is no time; give Unix nanoseconds");
    }
    return nanos;
  }

  /** The work on one span. Nothing leaves it unless all of the span is good. */
  private final class Conversion {
    final List<Event> events = new ArrayList<>(1);
    final List<Tally> tallies = new ArrayList<>(1);
    private final io.opentelemetry.proto.trace.v1.Span span;
    private final Attributes resource;
    private final Attributes values;
    private final String operation;
    private @Nullable Boolean passed;

    Conversion(io.opentelemetry.proto.trace.v1.Span span, Attributes resource) {
      this.span = span;
      this.resource = resource;
      values = attributes(span.getAttributesList());
      operation = requireNonNullElse(values.text(names.operation), "").toLowerCase(Locale.ROOT);
    }

    void run() {
      String trace = requiredHex("traceId", span.getTraceId(), TRACE_ID_BYTES);
      String id = requiredHex("spanId", span.getSpanId(), SPAN_ID_BYTES);
      String parent = hex("parentSpanId", span.getParentSpanId(), SPAN_ID_BYTES);
      long start = time("startTimeUnixNano", span.getStartTimeUnixNano());
      long end = time("endTimeUnixNano", span.getEndTimeUnixNano());
      if (end < start) {
        throw new BadInputException("it ends before it starts; take both times from one clock");
      }
      TokenCounts tokens = names.tokens.read(values);
      String responseId = responseId();
      // LiteLLM marks the id of an answer that it took from its cache.
      boolean cacheHit = responseId != null && responseId.contains("_cache_hit");
      boolean modelCall = !cacheHit && (tokens.isKnown() || describesModelCall());
      evaluate(modelCall, responseId);
      tallies.add(modelCall ? Tally.ACCEPTED : cacheHit ? Tally.CACHE_HIT : Tally.IGNORED);

      String tenant = values.text(names.tenant, resource);
      String task = values.text(names.task, resource);
      boolean links = parent != null || tenant != null || task != null || passed != null;
      if (!modelCall && !links) {
        return;
      }
      // A span around a whole session may last longer than any call.
      long sentAt = modelCall ? start : Math.max(start, end - Times.DAY);
      Span.Builder row =
          Span.builder(service(), trace, id, sentAt, end)
              .set("parent", parent)
              .set("model_call", modelCall)
              .set("tenant", tenant)
              .set("task", task)
              .set("passed", passed);
      if (modelCall) {
        describe(row.set("response_id", responseId), tokens);
      }
      events.add(row.build());
    }

    private void describe(Span.Builder row, TokenCounts tokens) {
      CallOutcome outcome = outcome();
      String host = values.text(names.host, resource);
      // The host of any other span is a client's or a gateway's.
      if (host == null && values.has(names.engineLatency)) {
        host = values.text(names.ownHost, resource);
      }
      boolean embeds = operation.contains("embed") && tokens.isKnown() && tokens.output() == null;
      row.set("model", values.text(names.model, resource))
          .set("host", host)
          .set("weight", SamplingWeight.of(span.getTraceState(), mapping.weight()))
          .set("first_token_at", firstTokenAt())
          .set("input_tokens", tokens.input())
          .set("output_tokens", embeds ? (Integer) 0 : tokens.output())
          .set("cached_tokens", tokens.cached())
          .set("reasoning_tokens", tokens.reasoning())
          .set("status", outcome.status().name())
          .set("error", outcome.error());
    }

    /** For a span without usage: a failure, or a stream whose caller asked for no counts. */
    private boolean describesModelCall() {
      return switch (operation) {
        case "chat", "text_completion", "generate_content", "embeddings" -> true;
        case "llm", "embedding", "completion", "acompletion", "aembedding" -> true;
        case "" ->
            values.has(names.engineLatency)
                || (values.has(names.model) && !evaluations.isIn(values));
        default -> false;
      };
    }

    private String service() {
      String own = values.text(names.service, resource);
      return requireNonNullElse(
          mapping.serviceNamed(own != null ? own : resource.text(names.serviceName)), UNNAMED);
    }

    /** An engine's id of a request is that of its response; vLLM adds the prompt's index to it. */
    private @Nullable String responseId() {
      String id = values.text(names.responseId);
      if (id != null) {
        return id;
      }
      id = values.text(names.requestId);
      return id != null && id.startsWith("cmpl-") && id.endsWith("-0")
          ? id.substring(0, id.length() - 2)
          : id;
    }

    private @Nullable Long firstTokenAt() {
      long start = span.getStartTimeUnixNano();
      long end = span.getEndTimeUnixNano();
      Long stated = FirstToken.after(values.number(names.firstTokenS), Times.SECOND, start, end);
      for (int i = 0; stated == null && i < span.getEventsCount(); i++) {
        String name = span.getEvents(i).getName();
        if (name.equals("First Token Stream Event")
            || name.equals("llm.content.completion.chunk")) {
          return FirstToken.after(
              (double) (span.getEvents(i).getTimeUnixNano() - start), 1, start, end);
        }
      }
      return stated;
    }

    private CallOutcome outcome() {
      String type = values.text(names.errorType);
      Double http = values.number(names.httpStatus);
      if (type == null && http != null && http >= 400) {
        type = Integer.toString(http.intValue());
      }
      if (type == null && span.getStatus().getCode() != StatusCode.STATUS_CODE_ERROR) {
        return CallOutcome.ofFinishReason(values.text(names.finishReason));
      }
      for (int i = 0; type == null && i < span.getEventsCount(); i++) {
        type = attributes(span.getEvents(i).getAttributesList()).text(names.exceptionType);
      }
      return CallOutcome.failure(type);
    }

    private void evaluate(boolean modelCall, @Nullable String responseId) {
      if (evaluations.isIn(values)) {
        evaluate(values, modelCall, responseId);
      }
      for (int i = 0; i < span.getEventsCount(); i++) {
        if (span.getEvents(i).getName().equals(Evaluations.EVENT)) {
          evaluate(attributes(span.getEvents(i).getAttributesList()), modelCall, responseId);
        }
      }
    }

    private void evaluate(Attributes evaluation, boolean modelCall, @Nullable String ownResponse) {
      Boolean result = evaluations.passed(evaluation);
      String judged = evaluation.text(names.responseId, values);
      if (result == null) {
        tallies.add(Tally.UNCLEAR_EVALUATION);
      } else if (judged == null
          || (modelCall && (ownResponse == null || judged.equals(ownResponse)))) {
        passed = result && !Boolean.FALSE.equals(passed);
      } else {
        // The higher version lets a failure win, in whichever order the evaluations come.
        events.add(
            new ServiceVerdict(
                ServiceVerdict.ANY_SERVICE,
                requireNonNull(Fields.nameOf("gen_ai.response.id", judged)),
                result,
                result ? 0 : 1));
      }
    }
  }
}
