package dev.joulebook.server.api;

import dev.joulebook.ingest.importing.calls.CallMapping;
import dev.joulebook.model.BadInputException;
import java.net.InetAddress;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;

/**
 * Where the HTTP API listens, and whom it lets in.
 *
 * @param port null for the usual one, or a free one if that is taken
 * @param tokens null lets in every program of this machine, and so needs a loopback address
 * @param requestsPerSecond for each token and address
 * @param calls how spans and gateways' logs become calls
 */
public record ApiSettings(
    InetAddress address,
    @Nullable Integer port,
    @Nullable TokenFile tokens,
    @Nullable SSLContext tls,
    int requestsPerSecond,
    CallMapping calls) {
  public static final int USUAL_PORT = 8464;

  public ApiSettings {
    if (tokens == null && !address.isLoopbackAddress()) {
      throw new BadInputException(
          "--http-listen %s can be reached from other hosts, so it needs --tokens FILE; make one with joulebook token NAME --role write --tokens FILE"
              .formatted(address.getHostAddress()));
    }
  }

  public ApiSettings(
      InetAddress address,
      @Nullable Integer port,
      @Nullable TokenFile tokens,
      @Nullable SSLContext tls,
      int requestsPerSecond) {
    this(address, port, tokens, tls, requestsPerSecond, CallMapping.DEFAULT);
  }
}
