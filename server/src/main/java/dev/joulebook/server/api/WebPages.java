package dev.joulebook.server.api;

import io.javalin.http.Context;
import io.javalin.http.Handler;
import java.util.Map;

/**
 * What the HTTP server shows to browsers.
 *
 * @param pages by path, for those who may read
 * @param assets by path, for anyone
 */
public record WebPages(Map<String, Handler> pages, Map<String, Handler> assets, Refusal refusal) {
  /** Writes the page for a request that failed. */
  @FunctionalInterface
  public interface Refusal {
    void write(Context request, int status, String reason);
  }
}
