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
    return bytes(request, LONGEST_BYTES);
  }

  static byte[] bytes(Context request, int longest) {
    String encoding = requireNonNullElse(request.header("Content-Encoding"), "identity");
    boolean gzip = encoding.matches("(?i)(x-)?gzip");
    if (!gzip && !encoding.equalsIgnoreCase("identity")) {
      throw new ApiException(415, "Content-Encoding must be gzip, or left out");
    }
    if (request.req().getContentLengthLong() > longest) {
      throw tooLarge(longest);
    }
    try {
      byte[] sent = bounded(request.bodyInputStream(), longest);
      if (!gzip && sent.length > 1 && sent[0] == (byte) 0x1f && sent[1] == (byte) 0x8b) {
        throw new ApiException(
            415, "the body is gzipped; send the header Content-Encoding: gzip with it");
      }
      InputStream plain =
          gzip
              ? new GZIPInputStream(new ByteArrayInputStream(sent))
              : new ByteArrayInputStream(sent);
      return bounded(BOMInputStream.builder().setInputStream(plain).get(), longest);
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

  private static byte[] bounded(InputStream in, int longest) throws IOException {
    byte[] bytes = in.readNBytes(longest + 1);
    if (bytes.length > longest) {
      throw tooLarge(longest);
    }
    return bytes;
  }

  private static ApiException tooLarge(int longest) {
    return new ApiException(
        413,
        "the body is over %d MiB, packed or unpacked; send it in parts, or use joulebook import --server"
            .formatted(longest >> 20));
  }
}
