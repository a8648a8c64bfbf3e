package dev.joulebook.ingest.kafka;

import dev.joulebook.model.BadInputException;
import java.util.HashMap;
import java.util.Map;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.common.errors.AuthenticationException;
import org.apache.kafka.common.errors.AuthorizationException;

/**
 * How to reach the topic of events.
 *
 * @param properties the user's client settings, which may hold secrets
 */
public record KafkaAccess(String servers, String topic, Map<String, String> properties) {
  public static final String DEFAULT_TOPIC = "joulebook.events";

  public Map<String, String> clientSettings() {
    Map<String, String> settings = new HashMap<>();
    settings.put("enable.metrics.push", "false");
    settings.put("metric.reporters", "");
    settings.putAll(properties);
    settings.put("bootstrap.servers", servers);
    return settings;
  }

  /** A client's failure as one line with a remedy. */
  RuntimeException explain(Throwable failure) {
    for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
      if (cause instanceof AuthenticationException) {
        return new BadInputException(
            "Kafka at %s refused the login or the TLS handshake; check --kafka-config"
                .formatted(servers));
      }
      if (cause instanceof AuthorizationException) {
        return new BadInputException(
            "Kafka at %s denies access to the topic %s; grant it, or choose another with --topic"
                .formatted(servers, topic));
      }
      if (cause instanceof org.apache.kafka.common.errors.TimeoutException) {
        return new IllegalStateException(
            "Kafka at %s does not answer for the topic %s; check that it is running, and that the address and security settings are right"
                .formatted(servers, topic));
      }
      if (cause instanceof ConfigException
          && String.valueOf(cause.getMessage()).contains("bootstrap")) {
        return new BadInputException(
            "--kafka %s is not an address that resolves; write HOST:PORT".formatted(servers));
      }
      if (String.valueOf(cause.getMessage()).startsWith("Failed to c") && !properties.isEmpty()) {
        // The cause may quote the login settings, password and all.
        return new BadInputException(
            "the Kafka client cannot use the settings of --kafka-config; check its protocol, login and key store entries");
      }
    }
    return new IllegalStateException("Kafka at " + servers + " failed", failure);
  }

  @Override
  public String toString() {
    return servers + "/" + topic;
  }
}
