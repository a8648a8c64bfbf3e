package dev.joulebook.ingest.importing.gateways;

import static java.util.Objects.requireNonNullElse;

import dev.joulebook.ingest.importing.calls.CallMapping;
import dev.joulebook.ingest.importing.calls.CallSink;
import java.time.ZoneId;
import java.time.ZoneOffset;
import org.jspecify.annotations.Nullable;

/** The gateways whose logs can be read. */
public enum Gateway {
  LITELLM,
  ENVOY;

  /** {@code zone} is for times that name none; null is UTC, in which both gateways log. */
  public GatewayLog log(CallMapping mapping, @Nullable ZoneId zone, CallSink sink) {
    ZoneId assumed = requireNonNullElse(zone, ZoneOffset.UTC);
    return new GatewayLog(
        this == LITELLM ? new LiteLlmFormat(mapping, assumed) : new EnvoyFormat(mapping, assumed),
        sink);
  }
}
