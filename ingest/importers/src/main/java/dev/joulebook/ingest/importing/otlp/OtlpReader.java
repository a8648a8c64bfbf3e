package dev.joulebook.ingest.importing.otlp;

import dev.joulebook.ingest.importing.calls.CallMapping;
import dev.joulebook.ingest.importing.calls.CallSink;
import dev.joulebook.ingest.importing.calls.UnreadableBatch;
import dev.joulebook.model.BadInputException.Code;
import dev.joulebook.model.Json;
import java.io.IOException;
import java.io.Reader;

/**
 * Reads OTLP export requests of traces. A bad span is rejected, and the others are kept. Any thread
 * may use it.
 */
public final class OtlpReader {
  /** The specification's recommended limit for one request, once it is unpacked. */
  public static final int LONGEST_REQUEST_BYTES = 64 << 20;

  private final SpanConverter converter;

  public OtlpReader(CallMapping mapping) {
    converter = new SpanConverter(mapping);
  }

  public void readProtobuf(byte[] request, CallSink sink) throws UnreadableBatch {
    new OtlpProtobuf(converter, sink).read(request);
  }

  public void readJson(byte[] request, CallSink sink) throws UnreadableBatch {
    try {
      new OtlpJson(converter, sink, Json.FACTORY.createParser(request)).read();
    } catch (UnreadableBatch broken) {
      throw broken;
    } catch (IOException notText) {
      throw new UnreadableBatch(Code.MALFORMED, "not JSON in UTF-8; check the sender's encoding");
    }
  }

  /** For a message that does not say its encoding. No request in protobuf starts with a brace. */
  public void read(byte[] request, CallSink sink) throws UnreadableBatch {
    if (request.length > 0 && request[0] == '{') {
      readJson(request, sink);
    } else {
      readProtobuf(request, sink);
    }
  }

  void readJson(Reader requests, CallSink sink) throws IOException {
    new OtlpJson(converter, sink, Json.FACTORY.createParser(requests)).read();
  }
}
