package dev.joulebook.ingest.meters;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.joulebook.ingest.config.Keys;
import dev.joulebook.ingest.http.HttpRequester;
import dev.joulebook.ingest.http.ServerTrust;
import dev.joulebook.ingest.text.ProxySettings;
import dev.joulebook.ingest.text.Tree;
import dev.joulebook.ingest.text.WebAddress;
import dev.joulebook.model.BadInputException;
import dev.joulebook.model.Numbers;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.HttpURLConnection;
import java.net.PasswordAuthentication;
import java.net.SocketTimeoutException;
import java.net.URI;
import java.net.UnknownHostException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;

/** A device's HTTP address, with its login and the certificate that it may show. */
final class Endpoint {
  private static final int LONGEST_REPLY = 8 << 20;
  // Management controllers lock an account after a few failed logins.
  private static final Duration AFTER_REFUSED_LOGIN = Duration.ofMinutes(5);

  /** How the login is presented. */
  enum Login {
    /** A Basic header on every request. */
    UP_FRONT,
    /** Basic or Digest, whichever the device asks for. */
    ON_CHALLENGE,
    /** The caller puts it in the query. */
    IN_QUERY
  }

  private final URI uri;
  private final String username;
  private final @Nullable String password;
  private final Duration timeout;
  private final HttpRequester client;

  Endpoint(SourceConfig entry, Login login) {
    this(entry, login, new ProxySettings(System.getenv()));
  }

  Endpoint(SourceConfig entry, Login login, ProxySettings proxies) {
    uri =
        WebAddress.parse(
            Keys.require("url", entry.url()), "username, and password_env or password_file");
    username = requireNonNullElse(entry.username(), "admin");
    password = entry.password();
    String token = entry.token();
    Map<String, String> headers = Map.of();
    PasswordAuthentication onChallenge = null;
    if (token != null) {
      headers = Map.of("Authorization", HttpRequester.bearer(token));
    } else if (password != null && login == Login.UP_FRONT) {
      headers = Map.of("Authorization", HttpRequester.basic(username, password));
    } else if (password != null && login == Login.ON_CHALLENGE) {
      onChallenge = new PasswordAuthentication(username, password.toCharArray());
    }
    timeout = entry.timeout(5);
    client = new HttpRequester(headers, onChallenge, trust(entry, uri), proxies, timeout, timeout);
  }

  URI uri() {
    return uri;
  }

  /** The address without its query, which may hold a secret. */
  String label() {
    return uri.getScheme() + "://" + uri.getRawAuthority() + uri.getRawPath();
  }

  String username() {
    return username;
  }

  @Nullable String password() {
    return password;
  }

  /** The reply at a path on the same server, or at the address itself for an empty one. */
  String get(String path) throws DeviceException {
    return find(path).orElseThrow(() -> fault("has nothing at that path (HTTP 404); check url"));
  }

  Tree getJson(String path) throws DeviceException {
    return json(get(path));
  }

  Tree json(String reply) throws DeviceException {
    try {
      return Tree.parse(reply);
    } catch (BadInputException notJson) {
      throw fault("did not answer with a JSON object; check url and type");
    }
  }

  /** Empty where the server has nothing there. */
  Optional<String> find(String path) throws DeviceException {
    long deadline = System.nanoTime() + timeout.toNanos();
    try {
      HttpURLConnection connection = client.get(target(path));
      int status = connection.getResponseCode();
      if (status == 200) {
        return Optional.of(body(connection, deadline));
      }
      connection.disconnect();
      if (status == 401 || status == 403) {
        throw new DeviceException(
            "%s refused the login (HTTP %d); check username and password_env or password_file"
                .formatted(label(), status),
            AFTER_REFUSED_LOGIN);
      }
      if (status == 404) {
        return Optional.empty();
      }
      throw fault("answered HTTP " + status + "; check url");
    } catch (HttpRequester.Failure failure) {
      throw fault(String.valueOf(failure.getMessage()));
    } catch (SSLException untrusted) {
      throw fault(
          untrusted.getCause() instanceof ServerTrust.WrongCertificate other
              ? "shows a certificate with another fingerprint, %s; if it was renewed, change fingerprint"
                  .formatted(other.getMessage())
              : "has a certificate that is not trusted, or is for another name; give its authority as ca_file, or pin it with fingerprint");
    } catch (SocketTimeoutException slow) {
      throw fault(
          "did not answer within "
              + Numbers.rounded(timeout.toMillis() / 1e3)
              + " s; check it, or raise timeout_s");
    } catch (UnknownHostException unknown) {
      throw fault("names a host that does not resolve; check url");
    } catch (IOException | IllegalArgumentException unreachable) {
      // The cause's own text may quote the whole URL.
      throw fault("cannot be reached; check that it is running, and url");
    }
  }

  DeviceException fault(String what) {
    return new DeviceException(label() + " " + what);
  }

  private URI target(String path) {
    // Joined as text: a path from the device's own reply must not lead to another server.
    return path.isEmpty()
        ? uri
        : URI.create(
            uri.getScheme() + "://" + uri.getRawAuthority() + "/" + path.replaceFirst("^/+", ""));
  }

  private String body(HttpURLConnection connection, long deadline)
      throws IOException, DeviceException {
    ByteArrayOutputStream body = new ByteArrayOutputStream();
    byte[] buffer = new byte[8192];
    try (InputStream reply = HttpRequester.body(connection)) {
      for (int length = reply.read(buffer); length >= 0; length = reply.read(buffer)) {
        body.write(buffer, 0, length);
        if (body.size() > LONGEST_REPLY) {
          throw fault("answers with over 8 MiB; check url");
        }
        if (System.nanoTime() > deadline) {
          throw new SocketTimeoutException();
        }
      }
    }
    return body.toString(UTF_8);
  }

  private static ServerTrust trust(SourceConfig entry, URI uri) {
    Path authority = entry.caFile();
    String fingerprint = entry.fingerprint();
    if (fingerprint == null) {
      return authority == null ? ServerTrust.DEFAULT : ServerTrust.authority("ca_file", authority);
    }
    if (authority != null) {
      throw new BadInputException("fingerprint takes the place of ca_file; give one of them");
    }
    if (!uri.getScheme().equals("https")) {
      throw new BadInputException("fingerprint needs a url that starts with https://");
    }
    return ServerTrust.pinned(fingerprint);
  }
}
