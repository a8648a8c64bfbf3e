package dev.joulebook.dashboards.web;

import static j2html.TagCreator.each;
import static j2html.TagCreator.link;
import static j2html.TagCreator.script;
import static java.util.Objects.requireNonNull;

import dev.joulebook.dashboards.report.Page;
import io.javalin.http.Handler;
import j2html.tags.DomContent;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/** The scripts and styles. Each address holds a digest, so a browser may keep the file for good. */
final class Assets {
  @SuppressWarnings("ArrayRecordComponent") // Never changed or compared.
  private record Asset(String address, String type, byte[] content) {}

  private static final List<Asset> ALL =
      List.of(
          asset("icon.svg", "image/svg+xml"),
          asset("/dev/joulebook/dashboards/report/report.css", "text/css"),
          asset("site.css", "text/css"),
          asset(Page.ECHARTS, "text/javascript"),
          asset("/META-INF/resources/webjars/htmx.org/2.0.4/dist/htmx.min.js", "text/javascript"),
          asset("/dev/joulebook/dashboards/report/report.js", "text/javascript"),
          asset("site.js", "text/javascript"));

  private Assets() {}

  static Map<String, Handler> routes() {
    Map<String, Handler> routes = new HashMap<>();
    for (Asset asset : ALL) {
      routes.put(
          asset.address(),
          request ->
              request
                  .contentType(asset.type() + "; charset=utf-8")
                  .header("Cache-Control", "public, max-age=31536000, immutable")
                  .result(asset.content()));
    }
    return routes;
  }

  static DomContent tags() {
    return each(
        ALL,
        asset ->
            switch (asset.type()) {
              case "text/javascript" -> script().withSrc(asset.address()).isDefer();
              case "text/css" -> link().withRel("stylesheet").withHref(asset.address());
              default -> link().withRel("icon").withHref(asset.address());
            });
  }

  private static Asset asset(String resource, String type) {
    try (InputStream file = requireNonNull(Assets.class.getResourceAsStream(resource), resource)) {
      byte[] content = file.readAllBytes();
      return new Asset(
          "/assets/%s/%s"
              .formatted(UUID.nameUUIDFromBytes(content), resource.replaceFirst(".*/", "")),
          type,
          content);
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }
}
