package dev.joulebook.ingest.importing.otlp;

import com.google.protobuf.ByteString;
import com.google.protobuf.CodedInputStream;
import com.google.protobuf.InvalidProtocolBufferException;
import com.google.protobuf.UnsafeByteOperations;
import com.google.protobuf.WireFormat;
import dev.joulebook.ingest.importing.calls.Attributes;
import dev.joulebook.ingest.importing.calls.CallSink;
import dev.joulebook.ingest.importing.calls.UnreadableBatch;
import dev.joulebook.model.BadInputException;
import dev.joulebook.model.BadInputException.Code;
import io.opentelemetry.proto.collector.trace.v1.ExportTraceServiceRequest;
import io.opentelemetry.proto.common.v1.KeyValue;
import io.opentelemetry.proto.resource.v1.Resource;
import io.opentelemetry.proto.trace.v1.ResourceSpans;
import io.opentelemetry.proto.trace.v1.ScopeSpans;
import io.opentelemetry.proto.trace.v1.Span;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/**
 * Reads one export request in protobuf. Each span is parsed by itself, because the parser refuses
 * all of a message for one text that is not UTF-8, such as a prompt cut inside a character.
 */
final class OtlpProtobuf {
  @FunctionalInterface
  private interface Visitor {
    void visit(ByteString message) throws IOException;
  }

  private final SpanConverter converter;
  private final CallSink sink;
  private long spans;

  OtlpProtobuf(SpanConverter converter, CallSink sink) {
    this.converter = converter;
    this.sink = sink;
  }

  void read(byte[] request) throws UnreadableBatch {
    try {
      each(
          UnsafeByteOperations.unsafeWrap(request),
          ExportTraceServiceRequest.RESOURCE_SPANS_FIELD_NUMBER,
          this::resourceSpans);
    } catch (IOException broken) {
      throw new UnreadableBatch(
          Code.MALFORMED, "not OTLP traces in protobuf, or cut off; check the sender's encoding");
    }
  }

  private void resourceSpans(ByteString message) throws IOException {
    List<KeyValue> given = new ArrayList<>();
    each(
        message,
        ResourceSpans.RESOURCE_FIELD_NUMBER,
        resource -> given.addAll(Resource.parseFrom(resource).getAttributesList()));
    Attributes resource = converter.attributes(given);
    each(
        message,
        ResourceSpans.SCOPE_SPANS_FIELD_NUMBER,
        scope -> each(scope, ScopeSpans.SPANS_FIELD_NUMBER, span -> span(span, resource)));
  }

  private void span(ByteString message, Attributes resource) {
    spans++;
    try {
      converter.convert(Span.parseFrom(message), resource, spans, sink);
    } catch (InvalidProtocolBufferException broken) {
      sink.reject(
          new BadInputException(
                  Code.MALFORMED, "not a span in protobuf; check that its texts are UTF-8")
              .at("span " + spans));
    }
  }

  /** Visits the messages in one field, without copying them. */
  private static void each(ByteString message, int field, Visitor visitor) throws IOException {
    CodedInputStream in = message.newCodedInput();
    in.enableAliasing(true);
    for (int tag = in.readTag(); tag != 0; tag = in.readTag()) {
      if (WireFormat.getTagFieldNumber(tag) == field
          && WireFormat.getTagWireType(tag) == WireFormat.WIRETYPE_LENGTH_DELIMITED) {
        visitor.visit(in.readBytes());
      } else if (!in.skipField(tag)) {
        throw new InvalidProtocolBufferException("a group ends that never began");
      }
    }
  }
}
