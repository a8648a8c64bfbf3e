package dev.joulebook.server.api;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.joulebook.model.Json;
import io.javalin.http.Context;
import io.javalin.http.Handler;
import io.javalin.http.HandlerType;
import java.io.IOException;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A route under {@code /api/v1}, or one of OTLP's, and the least role that may call it. */
record Route(HandlerType method, String path, Role role, Handler handler) {
  /** OTLP's paths are fixed by its specification. */
  static final String OTLP_PREFIX = "/v1/";

  /** A handler whose reply is one JSON object. */
  @FunctionalInterface
  interface JsonHandler {
    Map<String, ? extends @Nullable Object> reply(Context request)
        throws IOException, InterruptedException;
  }

  static Route json(HandlerType method, String path, Role role, JsonHandler handler) {
    return new Route(method, path, role, request -> send(request, handler.reply(request)));
  }

  static void send(Context request, Map<String, ? extends @Nullable Object> reply) {
    request.contentType("application/json").result((Json.write(reply) + "\n").getBytes(UTF_8));
  }

  /** Any other path is a browser's. */
  static boolean isForPrograms(String path) {
    return path.startsWith("/api/") || path.startsWith(OTLP_PREFIX);
  }

  String fullPath() {
    return path.startsWith(OTLP_PREFIX) ? path : HttpApi.PREFIX + path;
  }
}
