package dev.joulebook.ingest.importing.otlp;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.github.luben.zstd.ZstdIOException;
import com.github.luben.zstd.ZstdInputStream;
import dev.joulebook.ingest.importing.calls.CallSink;
import dev.joulebook.ingest.importing.calls.Tally;
import dev.joulebook.ingest.importing.calls.UnreadableBatch;
import dev.joulebook.ingest.text.InputFile;
import dev.joulebook.model.BadInputException;
import dev.joulebook.model.BadInputException.Code;
import dev.joulebook.model.event.Event;
import java.io.BufferedInputStream;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.nio.ByteBuffer;

/**
 * The Collector's files that are not text: requests that each follow their length in four bytes, or
 * one request in protobuf. Each request, or the whole file, may be packed with zstd.
 */
final class CollectorFile {
  private static final String ZSTD = "(\u00b5/\u00fd";

  /** The key service.name, after its tag and length. */
  private static final String SERVICE_NAME = "\n\fservice.name";

  private static final int BYTES_TO_TELL_BY = 1 << 14;

  private enum Form {
    FRAMED,
    ONE_REQUEST,
    JSON,
    OTHER
  }

  private CollectorFile() {}

  static boolean recognises(InputFile file) {
    try (InputStream stored = new BufferedInputStream(file.bytes())) {
      boolean packed = peek(stored, ZSTD.length()).equals(ZSTD);
      try (InputStream bytes = unpacked(stored)) {
        Form form = form(bytes);
        return form != Form.OTHER && (packed || form != Form.JSON);
      }
    } catch (IOException unreadable) {
      // Reading it as text names the fault.
      return false;
    }
  }

  /** A reject's line is the number of its request. */
  static void read(InputFile file, OtlpReader reader, CallSink sink) {
    try (InputStream bytes = unpacked(file.bytes())) {
      switch (form(bytes)) {
        case FRAMED -> readFramed(bytes, reader, sink);
        case ONE_REQUEST -> reader.readProtobuf(bounded(bytes), sink);
        default -> reader.readJson(new InputStreamReader(bytes, UTF_8), sink);
      }
    } catch (UnreadableBatch broken) {
      sink.reject(broken.fault().at("the rest of the file is left out"));
    } catch (ZstdIOException broken) {
      sink.reject(damaged().at("the rest of the file is left out"));
    } catch (IOException failure) {
      throw file.unreadable(failure);
    }
  }

  private static void readFramed(InputStream bytes, OtlpReader reader, CallSink sink)
      throws IOException {
    for (long number = 1; !peek(bytes, 1).isEmpty(); number++) {
      sink.atLine(number);
      byte[] prefix = bytes.readNBytes(Integer.BYTES);
      int length = prefix.length < Integer.BYTES ? 0 : ByteBuffer.wrap(prefix).getInt();
      boolean possible = length > 0 && length <= OtlpReader.LONGEST_REQUEST_BYTES;
      byte[] request = bytes.readNBytes(possible ? length : 0);
      if (!possible || request.length < length) {
        throw new UnreadableBatch(
            Code.MALFORMED,
            "a request is cut off, or over 64 MiB; copy the file once the Collector has closed it");
      }
      try (InputStream plain = unpacked(new ByteArrayInputStream(request))) {
        reader.read(bounded(plain), new Numbered(sink));
      } catch (UnreadableBatch broken) {
        sink.reject(broken.fault());
      } catch (ZstdIOException broken) {
        sink.reject(damaged());
      }
    }
  }

  private static Form form(InputStream bytes) throws IOException {
    String start = peek(bytes, BYTES_TO_TELL_BY);
    boolean hasLength =
        start.length() > Integer.BYTES && start.charAt(0) <= OtlpReader.LONGEST_REQUEST_BYTES >> 24;
    if (hasLength
        && (start.startsWith(ZSTD, Integer.BYTES)
            || start.startsWith("{\"resource", Integer.BYTES)
            || (start.charAt(Integer.BYTES) == '\n' && start.contains(SERVICE_NAME)))) {
      return Form.FRAMED;
    } else if (start.startsWith("\n") && start.contains(SERVICE_NAME)) {
      return Form.ONE_REQUEST;
    }
    return start.startsWith("{\"resourceSpans\"") ? Form.JSON : Form.OTHER;
  }

  /** The result can be peeked at. */
  private static InputStream unpacked(InputStream bytes) throws IOException {
    InputStream buffered = bytes.markSupported() ? bytes : new BufferedInputStream(bytes);
    return peek(buffered, ZSTD.length()).equals(ZSTD)
        ? new BufferedInputStream(new ZstdInputStream(buffered))
        : buffered;
  }

  private static String peek(InputStream bytes, int length) throws IOException {
    bytes.mark(length);
    String start = new String(bytes.readNBytes(length), ISO_8859_1);
    bytes.reset();
    return start;
  }

  private static byte[] bounded(InputStream bytes) throws IOException {
    byte[] request = bytes.readNBytes(OtlpReader.LONGEST_REQUEST_BYTES + 1);
    if (request.length > OtlpReader.LONGEST_REQUEST_BYTES) {
      throw new UnreadableBatch(Code.TOO_LARGE, "a request is over 64 MiB; export smaller batches");
    }
    return request;
  }

  private static BadInputException damaged() {
    return new BadInputException(
        Code.MALFORMED, "the zstd data is damaged or cut off; copy the file again");
  }

  /** Keeps the request's number, where its JSON would give a line within it. */
  private record Numbered(CallSink sink) implements CallSink {
    @Override
    public void accept(Event event) {
      sink.accept(event);
    }

    @Override
    public void count(Tally tally) {
      sink.count(tally);
    }

    @Override
    public void reject(BadInputException fault) {
      sink.reject(fault);
    }

    @Override
    public void atLine(long number) {}
  }
}
