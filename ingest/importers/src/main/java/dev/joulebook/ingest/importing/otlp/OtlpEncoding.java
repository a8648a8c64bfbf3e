package dev.joulebook.ingest.importing.otlp;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.google.protobuf.ByteString;
import com.google.protobuf.UnknownFieldSet;
import dev.joulebook.model.Json;
import io.opentelemetry.proto.collector.trace.v1.ExportTraceServiceResponse;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The two encodings of OTLP over HTTP. A reply has that of its request. */
public enum OtlpEncoding {
  PROTOBUF("application/x-protobuf"),
  JSON("application/json");

  /** Of google.rpc.Status, whose other fields a server may leave out. */
  private static final int STATUS_MESSAGE_FIELD = 2;

  private final String contentType;

  OtlpEncoding(String contentType) {
    this.contentType = contentType;
  }

  public static Optional<OtlpEncoding> of(@Nullable String header) {
    String type = requireNonNullElse(header, "").split(";", 2)[0].strip();
    return Stream.of(values()).filter(each -> each.contentType.equalsIgnoreCase(type)).findFirst();
  }

  public String contentType() {
    return contentType;
  }

  /** The body of a success, which is a partial one if any span was rejected. */
  public byte[] response(long rejectedSpans, String message) {
    if (this == JSON) {
      Map<String, String> partial =
          new TreeMap<>(
              Map.of("rejectedSpans", Long.toString(rejectedSpans), "errorMessage", message));
      return Json.write(rejectedSpans == 0 ? Map.of() : Map.of("partialSuccess", partial))
          .getBytes(UTF_8);
    }
    ExportTraceServiceResponse.Builder response = ExportTraceServiceResponse.newBuilder();
    if (rejectedSpans > 0) {
      response.getPartialSuccessBuilder().setRejectedSpans(rejectedSpans).setErrorMessage(message);
    }
    return response.build().toByteArray();
  }

  /** The body of a refusal. */
  public byte[] status(String message) {
    if (this == JSON) {
      return Json.write(Map.of("message", message)).getBytes(UTF_8);
    }
    UnknownFieldSet.Field text =
        UnknownFieldSet.Field.newBuilder()
            .addLengthDelimited(ByteString.copyFromUtf8(message))
            .build();
    return UnknownFieldSet.newBuilder().addField(STATUS_MESSAGE_FIELD, text).build().toByteArray();
  }
}
