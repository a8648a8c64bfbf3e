package dev.joulebook.server.api;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.joulebook.model.Fields;
import dev.joulebook.model.Json;
import io.javalin.http.Context;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.Map;
import java.util.zip.GZIPInputStream;
import org.apache.commons.io.input.BOMInputStream;

/** Reads the body of a request, within a limit that also holds once it is unpacked. */
final class RequestBody {
  static final int LONGEST_BYTES = 16 << 20;

  private RequestBody() {}

  static byte[] bytes(Context request) {
    String encoding = requireNonNullElse(request.header("Content-Encoding"), "identity");
    boolean gzip = encoding.matches("(?i)(x-)?gzip");
    if (!gzip && !encoding.equalsIgnoreCase("identity")) {
      throw new ApiException(415, "Content-Encoding must be gzip, or left out");
    }
    if (request.req().getContentLengthLong() > LONGEST_BYTES) {
      throw tooLarge();
    }
    try {
      byte[] sent = bounded(request.bodyInputStream());
      if (!gzip && sent.length > 1 && sent[0] == (byte) 0x1f && sent[1] == (byte) 0x8b) {
        throw new ApiException(
            415, "the body is gzipped; send the header Content-Encoding: gzip with it");
      }
      InputStream plain =
          gzip
              ? new GZIPInputStream(new ByteArrayInputStream(sent))
              : new ByteArrayInputStream(sent);
      return bounded(BOMInputStream.builder().setInputStream(plain).get());
    } catch (IOException broken) {
      throw new ApiException(
          400,
          "the body is cut off%s, so none of it was taken; send it again"
              .formatted(gzip ? " or is not gzip" : ""));
    }
  }

  static String text(Context request) {
    return new String(bytes(request), UTF_8);
  }

  /** A JSON object; no body is one without fields. */
  static Fields fields(Context request) {
    String text = text(request);
    return new Fields(text.isBlank() ? Map.of() : Json.readObject(text), null);
  }

  private static byte[] bounded(InputStream in) throws IOException {
    byte[] bytes = in.readNBytes(LONGEST_BYTES + 1);
    if (bytes.length > LONGEST_BYTES) {
      throw tooLarge();
    }
    return bytes;
  }

  private static ApiException tooLarge() {
    return new ApiException(
        413,
        "the body is over 16 MiB, packed or unpacked; send it in parts, or use joulebook import --server");
  }
}
