package dev.joulebook.ingest.meters;

import static java.util.Objects.requireNonNullElse;

import dev.joulebook.ingest.config.Keys;
import dev.joulebook.ingest.config.Range;
import dev.joulebook.ingest.config.Required;
import dev.joulebook.ingest.text.Tree;
import dev.joulebook.model.BadInputException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * An entry of {@code meters}, {@code usage} or {@code server_metrics}. Its type decides which other
 * keys it may have.
 */
public record SourceConfig(
    @Required String type,
    @Nullable String host,
    @Nullable String name,
    @Range(least = 0.01, most = 900) @Nullable Double intervalS,
    @Range(least = 0.01, most = 900) @Nullable Double timeoutS,
    @Nullable String boundary,
    @Nullable String library,
    @Nullable Path path,
    @Nullable String program,
    @Nullable String address,
    @Nullable String privilege,
    @Nullable String url,
    @Nullable String username,
    @Nullable String passwordEnv,
    @Nullable Path passwordFile,
    @Nullable String tokenEnv,
    @Nullable Path tokenFile,
    @Nullable Path caFile,
    @Nullable String fingerprint,
    @Range(most = Integer.MAX_VALUE) @Nullable Long channel,
    @Nullable String metric,
    @Nullable String unit,
    @Nullable Tree labels,
    @Nullable String meterLabel,
    @Nullable String team,
    @Nullable String model,
    @Nullable String outputTokens,
    @Nullable String requests,
    @Nullable String usefulTokens,
    @Nullable String successfulTasks,
    @Nullable Tree gauges) {
  static final String LOGIN_KEYS = " username password_env password_file timeout_s";
  static final String HTTP_KEYS = LOGIN_KEYS + " url token_env token_file ca_file fingerprint";

  public SourceConfig {
    type = type.toLowerCase(Locale.ROOT);
  }

  /** {@code keys} has spaces between them. */
  void allowOnly(String keys) {
    Keys.refuseAllBut(this, ("type interval_s " + keys).split(" "));
  }

  Duration interval(double fallbackS) {
    return duration(requireNonNullElse(intervalS, fallbackS));
  }

  Duration timeout(double fallbackS) {
    return duration(requireNonNullElse(timeoutS, fallbackS));
  }

  Map<String, String> labelValues() {
    return requireNonNullElse(labels, Tree.EMPTY).texts();
  }

  @Nullable String password() {
    return secret("password", passwordEnv, passwordFile);
  }

  @Nullable String token() {
    return secret("token", tokenEnv, tokenFile);
  }

  private static Duration duration(double seconds) {
    return Duration.ofNanos(Math.round(seconds * 1e9));
  }

  private static @Nullable String secret(
      String key, @Nullable String variable, @Nullable Path file) {
    // Neither name is quoted back: someone may have put the secret itself there.
    if (variable != null) {
      String value = System.getenv(variable);
      if (value == null) {
        throw new BadInputException(
            "the variable that %s_env names is not set; set it".formatted(key));
      }
      return value;
    }
    try {
      return file == null ? null : Files.readString(file).replaceFirst("[\r\n]+$", "");
    } catch (IOException unreadable) {
      throw new BadInputException(
          "the file that %s_file names cannot be read; check its path and mode".formatted(key));
    }
  }
}
