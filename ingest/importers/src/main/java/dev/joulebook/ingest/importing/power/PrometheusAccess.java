package dev.joulebook.ingest.importing.power;

import dev.joulebook.ingest.http.HttpRequester;
import dev.joulebook.ingest.http.ServerTrust;
import dev.joulebook.ingest.text.ProxySettings;
import dev.joulebook.model.BadInputException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.TreeMap;

/**
 * The login, headers and certificates that a Prometheus server needs. Secrets come from the
 * environment. No error quotes a variable's name: someone may have put the secret itself there.
 */
public final class PrometheusAccess {
  private static final Duration CONNECT_TIMEOUT = Duration.ofSeconds(10);
  private static final Duration READ_TIMEOUT = Duration.ofMinutes(2);

  private final Map<String, String> environment;
  private final Map<String, String> headers = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
  private ServerTrust trust = ServerTrust.DEFAULT;

  public PrometheusAccess(Map<String, String> environment) {
    this.environment = environment;
  }

  public void token(String variable) {
    bearer(secret("--token-env", variable));
  }

  public void login(String username, String passwordVariable) {
    if (username.contains(":")) {
      throw new BadInputException("--username takes the name alone; use --password-env as well");
    }
    String password = secret("--password-env", passwordVariable);
    header("--password-env", "Authorization", HttpRequester.basic(username, password));
  }

  /** As Mimir and Cortex take it. */
  public void tenant(String tenant) {
    header("--tenant", "X-Scope-OrgID", tenant);
  }

  /** {@code pair} is {@code HEADER=VARIABLE}. */
  public void headerFromEnvironment(String pair) {
    String[] parts = pair.split("=", 2);
    if (parts.length < 2 || !parts[0].matches("[\\w-]+")) {
      throw new BadInputException("write --header-env as HEADER=VARIABLE, such as X-Api-Key=KEY");
    }
    header("--header-env", parts[0], secret("--header-env", parts[1]));
  }

  public void authority(Path file) {
    trust = ServerTrust.authority("--ca-file", file);
  }

  String tenant() {
    return headers.getOrDefault("X-Scope-OrgID", "");
  }

  void bearer(String token) {
    header("--token-env", "Authorization", HttpRequester.bearer(token));
  }

  HttpRequester client() {
    return new HttpRequester(
        headers, null, trust, new ProxySettings(environment), CONNECT_TIMEOUT, READ_TIMEOUT);
  }

  private void header(String option, String name, String value) {
    if (!value.matches("\\p{Print}+")) {
      throw new BadInputException(
          "the value for %s is empty, or not one line of ASCII; correct it".formatted(option));
    }
    if (headers.put(name, value) != null) {
      throw new BadInputException(
          "%s sets the header %s, as another option does; give one of them"
              .formatted(option, name));
    }
  }

  private String secret(String option, String variable) {
    String value = environment.get(variable);
    if (value == null) {
      throw new BadInputException(
          "the variable that %s names is not set; set it".formatted(option));
    }
    return value;
  }
}
