package dev.joulebook.ingest.meters;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.joulebook.ingest.text.Entry;
import dev.joulebook.ingest.text.Tree;
import dev.joulebook.ingest.text.WebAddress;
import dev.joulebook.model.BadInputException;
import dev.joulebook.model.Numbers;
import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.net.Authenticator;
import java.net.HttpURLConnection;
import java.net.PasswordAuthentication;
import java.net.Proxy;
import java.net.SocketTimeoutException;
import java.net.URI;
import java.net.UnknownHostException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.security.cert.CertificateFactory;
import java.time.Duration;
import java.util.Base64;
import java.util.Optional;
import javax.net.ssl.HttpsURLConnection;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLSocketFactory;
import javax.net.ssl.TrustManagerFactory;
import org.jspecify.annotations.Nullable;

/**
 * A device's HTTP address, with its login and certificate authority. Redirects are not followed.
 */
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
  private final Login login;
  private final String username;
  private final @Nullable String password;
  private final @Nullable String token;
  private final @Nullable SSLSocketFactory trust;
  private final Duration timeout;
  private final Challenge challenge = new Challenge();

  Endpoint(Entry entry, Login login) {
    uri = WebAddress.parse(entry.required("url"), "username, and password_env or password_file");
    this.login = login;
    username = requireNonNullElse(entry.text("username"), "admin");
    password = entry.secret("password");
    token = entry.secret("token");
    if (token != null && !token.matches("\\p{Graph}+")) {
      throw new BadInputException("the token has spaces or line breaks; give the token alone");
    }
    Path authority = entry.path("ca_file");
    trust = authority == null ? null : trusting(authority);
    timeout = entry.seconds("timeout_s", 5);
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
      HttpURLConnection connection = open(path);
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
    } catch (SSLException untrusted) {
      throw fault(
          "has a certificate that is not trusted, or is for another name; give its authority as ca_file");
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

  private HttpURLConnection open(String path) throws IOException {
    // Joined as text: a path from the device's own reply must not lead to another server.
    URI target =
        path.isEmpty()
            ? uri
            : URI.create(
                uri.getScheme()
                    + "://"
                    + uri.getRawAuthority()
                    + "/"
                    + path.replaceFirst("^/+", ""));
    HttpURLConnection connection =
        (HttpURLConnection) target.toURL().openConnection(Proxy.NO_PROXY);
    connection.setConnectTimeout((int) timeout.toMillis());
    connection.setReadTimeout((int) timeout.toMillis());
    connection.setInstanceFollowRedirects(false);
    connection.setRequestProperty("Accept", "application/json, text/plain, */*");
    if (trust != null && connection instanceof HttpsURLConnection secure) {
      secure.setSSLSocketFactory(trust);
    }
    if (token != null) {
      connection.setRequestProperty("Authorization", "Bearer " + token);
    } else if (password != null && login == Login.UP_FRONT) {
      String pair = Base64.getEncoder().encodeToString((username + ":" + password).getBytes(UTF_8));
      connection.setRequestProperty("Authorization", "Basic " + pair);
    } else if (password != null && login == Login.ON_CHALLENGE) {
      challenge.answered = false;
      connection.setAuthenticator(challenge);
    }
    return connection;
  }

  private String body(HttpURLConnection connection, long deadline)
      throws IOException, DeviceException {
    ByteArrayOutputStream body = new ByteArrayOutputStream();
    byte[] buffer = new byte[8192];
    try (InputStream reply = connection.getInputStream()) {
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
    // A reply that is cut off may end inside a number.
    if (connection.getContentLengthLong() > body.size()) {
      throw new EOFException();
    }
    return body.toString(UTF_8);
  }

  private static SSLSocketFactory trusting(Path authority) {
    try (InputStream pem = Files.newInputStream(authority)) {
      KeyStore store = KeyStore.getInstance(KeyStore.getDefaultType());
      store.load(null, null);
      for (Certificate certificate :
          CertificateFactory.getInstance("X.509").generateCertificates(pem)) {
        store.setCertificateEntry("ca" + store.size(), certificate);
      }
      TrustManagerFactory managers =
          TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
      managers.init(store);
      SSLContext context = SSLContext.getInstance("TLS");
      context.init(null, managers.getTrustManagers(), null);
      return context.getSocketFactory();
    } catch (IOException | GeneralSecurityException unusable) {
      throw new BadInputException(
          "ca_file " + authority + " cannot be read as a PEM certificate; check the path");
    }
  }

  /** Answers once a request; the JDK would try a wrong password twenty times. */
  private final class Challenge extends Authenticator {
    boolean answered;

    @Override
    protected @Nullable PasswordAuthentication getPasswordAuthentication() {
      boolean first = !answered;
      answered = true;
      return first
          ? new PasswordAuthentication(username, requireNonNull(password).toCharArray())
          : null;
    }
  }
}
