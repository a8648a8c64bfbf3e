package dev.joulebook.ingest.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.joulebook.ingest.text.ProxySettings;
import dev.joulebook.ingest.text.ProxySettings.HttpProxy;
import dev.joulebook.ingest.text.WebAddress;
import dev.joulebook.model.BadInputException;
import java.io.EOFException;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.Authenticator;
import java.net.HttpURLConnection;
import java.net.InetSocketAddress;
import java.net.PasswordAuthentication;
import java.net.Proxy;
import java.net.SocketTimeoutException;
import java.net.URI;
import java.net.URL;
import java.time.Duration;
import java.util.Base64;
import java.util.EnumMap;
import java.util.Map;
import java.util.Set;
import java.util.zip.GZIPInputStream;
import javax.net.ssl.HttpsURLConnection;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;

/**
 * Requests to one server, through the environment's proxy. A redirect is followed only within the
 * host and never out of TLS, so a login reaches no one else. One thread uses it.
 */
public final class HttpRequester {
  private static final Set<Integer> REDIRECTS = Set.of(301, 302, 303, 307, 308);
  private static final int MOST_REDIRECTS = 5;

  /** A failure whose message, put after the server's name, gives its cause and remedy. */
  public static final class Failure extends IOException {
    private static final long serialVersionUID = 1L;

    Failure(String message) {
      super(message);
    }
  }

  /** The body of a request. */
  public record Content(String type, byte[] bytes) {}

  private final Map<String, String> headers;
  private final @Nullable PasswordAuthentication onChallenge;
  private final ServerTrust trust;
  private final ProxySettings proxies;
  private final Duration connectTimeout;
  private final Duration readTimeout;
  // One for all requests, as the JDK reuses a connection only for the same authenticator.
  private final Challenges challenges = new Challenges();

  /** {@code onChallenge} is a login for Basic or Digest, whichever the server asks for. */
  public HttpRequester(
      Map<String, String> headers,
      @Nullable PasswordAuthentication onChallenge,
      ServerTrust trust,
      ProxySettings proxies,
      Duration connectTimeout,
      Duration readTimeout) {
    this.headers = headers;
    this.onChallenge = onChallenge;
    this.trust = trust;
    this.proxies = proxies;
    this.connectTimeout = connectTimeout;
    this.readTimeout = readTimeout;
  }

  /** The value of {@code Authorization} for a Basic login. */
  public static String basic(String username, String password) {
    return "Basic "
        + Base64.getEncoder().encodeToString((username + ":" + password).getBytes(UTF_8));
  }

  /** The value of {@code Authorization} for a token. */
  public static String bearer(String token) {
    if (!token.matches("\\p{Graph}+")) {
      throw new BadInputException("the token has spaces or line breaks; give the token alone");
    }
    return "Bearer " + token;
  }

  /** Returns a connection whose status has come. Read its {@link #body}, or disconnect it. */
  public HttpURLConnection get(URI address) throws IOException {
    URL target = address.toURL();
    for (int redirects = 0; redirects <= MOST_REDIRECTS; redirects++) {
      HttpURLConnection connection = request("GET", target, null);
      String location = connection.getHeaderField("Location");
      if (!REDIRECTS.contains(connection.getResponseCode()) || location == null) {
        return connection;
      }
      connection.disconnect();
      URL next = new URL(target, location);
      if (!next.getHost().equalsIgnoreCase(target.getHost())) {
        throw new Failure(
            "redirects to another host (%s), which is not followed; if you trust it, give its address instead"
                .formatted(next.getHost().replaceAll("\\P{Graph}", "")));
      }
      if (!next.getProtocol().equals("https") && !next.getProtocol().equals(target.getProtocol())) {
        throw new Failure(
            "redirects from %s to %s, which is not followed; give the final address instead"
                .formatted(target.getProtocol(), next.getProtocol()));
      }
      target = next;
    }
    throw new Failure("redirects in a circle; give the final address instead");
  }

  /** The same for any method, but no redirect is followed. */
  public HttpURLConnection send(String method, URI address, @Nullable Content content)
      throws IOException {
    return request(method, address.toURL(), content);
  }

  /** The reply's content, unpacked. Reading fails if it is cut off, perhaps inside a number. */
  public static InputStream body(HttpURLConnection connection) throws IOException {
    InputStream raw =
        connection.getResponseCode() < 400
            ? connection.getInputStream()
            : connection.getErrorStream();
    if (raw == null) {
      return InputStream.nullInputStream();
    }
    InputStream whole = new WholeBody(raw, connection.getContentLengthLong());
    return String.valueOf(connection.getContentEncoding()).matches("(?i)(x-)?gzip")
        ? new GZIPInputStream(whole, 8192)
        : whole;
  }

  private HttpURLConnection request(String method, URL target, @Nullable Content content)
      throws IOException {
    HttpProxy proxy = proxyFor(target);
    HttpURLConnection connection =
        (HttpURLConnection)
            target.openConnection(
                proxy == null
                    ? Proxy.NO_PROXY
                    : new Proxy(
                        Proxy.Type.HTTP,
                        InetSocketAddress.createUnresolved(proxy.host(), proxy.port())));
    connection.setConnectTimeout((int) connectTimeout.toMillis());
    connection.setReadTimeout((int) readTimeout.toMillis());
    connection.setInstanceFollowRedirects(false);
    connection.setRequestProperty("Accept", "application/json, text/plain, */*");
    connection.setRequestProperty("Accept-Encoding", "gzip");
    headers.forEach(connection::setRequestProperty);
    if (connection instanceof HttpsURLConnection secure) {
      trust.applyTo(secure);
    } else if (proxy != null) {
      // In a tunnel this header would reach the server, so there the proxy has to ask.
      proxy
          .authorization()
          .ifPresent(login -> connection.setRequestProperty("Proxy-Authorization", login));
    }
    challenges.expect(proxy);
    connection.setAuthenticator(challenges);
    connection.setRequestMethod(method);
    try {
      if (content != null) {
        connection.setRequestProperty("Content-Type", content.type());
        connection.setDoOutput(true);
        try (OutputStream out = connection.getOutputStream()) {
          out.write(content.bytes());
        }
      }
      if (connection.getResponseCode() == HttpURLConnection.HTTP_PROXY_AUTH && proxy != null) {
        connection.disconnect();
        throw loginRefused(proxy);
      }
    } catch (Failure | SSLException passed) {
      throw passed;
    } catch (IOException failure) {
      // The JDK has no type for this.
      if (String.valueOf(failure.getMessage())
          .matches("(?s)(Wrong HTTPS hostname|HTTPS hostname wrong).*")) {
        throw new SSLException("the certificate is for another name");
      }
      if (proxy == null || (failure instanceof SocketTimeoutException && isRead(failure))) {
        throw failure;
      }
      throw String.valueOf(failure.getMessage()).matches("(?s).*HTTP/\\S+ 407.*")
          ? loginRefused(proxy)
          : notThrough(proxy);
    }
    if (proxy != null
        && connection.getResponseCode() > 500
        && !String.valueOf(connection.getContentType()).contains("json")
        && !(connection instanceof HttpsURLConnection)) {
      connection.disconnect();
      throw notThrough(proxy);
    }
    return connection;
  }

  private @Nullable HttpProxy proxyFor(URL target) throws Failure {
    try {
      return proxies
          .proxyFor(WebAddress.parse(target.getProtocol() + "://" + target.getAuthority(), "none"))
          .orElse(null);
    } catch (BadInputException unusable) {
      throw new Failure("cannot be reached: " + unusable.reason());
    }
  }

  private static boolean isRead(IOException timeout) {
    return String.valueOf(timeout.getMessage()).startsWith("Read");
  }

  private static Failure loginRefused(HttpProxy proxy) {
    return new Failure(
        "cannot be reached, as %s refused the login; correct it there, or add the host to NO_PROXY"
            .formatted(proxy));
  }

  private static Failure notThrough(HttpProxy proxy) {
    return new Failure(
        "cannot be reached through %s; check both, or add the host to NO_PROXY".formatted(proxy));
  }

  /** Answers each asker once a request; the JDK would try a wrong password twenty times. */
  private final class Challenges extends Authenticator {
    private final Map<RequestorType, PasswordAuthentication> unused =
        new EnumMap<>(RequestorType.class);

    void expect(@Nullable HttpProxy proxy) {
      unused.clear();
      if (onChallenge != null) {
        unused.put(RequestorType.SERVER, onChallenge);
      }
      if (proxy != null && proxy.username() != null) {
        unused.put(
            RequestorType.PROXY,
            new PasswordAuthentication(proxy.username(), proxy.password().toCharArray()));
      }
    }

    @Override
    protected @Nullable PasswordAuthentication getPasswordAuthentication() {
      return unused.remove(getRequestorType());
    }
  }

  /** The JDK ends a reply that is shorter than its stated length as if it were whole. */
  private static final class WholeBody extends FilterInputStream {
    private long missing;

    WholeBody(InputStream raw, long length) {
      super(raw);
      missing = length;
    }

    @Override
    public int read() throws IOException {
      byte[] one = new byte[1];
      return read(one, 0, 1) < 0 ? -1 : one[0] & 0xff;
    }

    @Override
    public int read(byte[] into, int offset, int length) throws IOException {
      int read = in.read(into, offset, length);
      if (read < 0 && missing > 0) {
        throw new EOFException();
      }
      missing -= Math.max(0, read);
      return read;
    }

    /** GZIPInputStream stops after a member if the next has not arrived yet. */
    @Override
    public int available() {
      return 1;
    }
  }
}
