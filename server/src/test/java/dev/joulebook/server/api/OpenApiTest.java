package dev.joulebook.server.api;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.joulebook.server.api.ApiFixture.Reply;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.yaml.snakeyaml.Yaml;

@SuppressWarnings("unchecked")
class OpenApiTest {
  private static ApiFixture server;

  @BeforeAll
  static void start(@TempDir Path folder) throws IOException {
    server = new ApiFixture(folder, null, 1_000_000);
  }

  @AfterAll
  static void stop() {
    server.close();
  }

  private static Map<String, Object> description() throws Exception {
    return new Yaml().load(server.send("GET", "/openapi.yaml", new byte[0]).body());
  }

  private static Map<String, Object> at(Map<String, Object> node, String... keys) throws Exception {
    for (String key : keys) {
      node = (Map<String, Object>) node.get(key);
      if (node.get("$ref") instanceof String reference) {
        node = at(description(), reference.substring(2).split("/"));
      }
    }
    return node;
  }

  @Test
  void itListsEveryRouteWithItsRoleAndNoOther() throws Exception {
    List<String> described = new ArrayList<>();
    Map<String, Object> paths = at(description(), "paths");
    for (String path : paths.keySet()) {
      for (String method : at(paths, path).keySet()) {
        described.add(method + " " + path + " " + at(paths, path, method).get("x-role"));
      }
    }
    assertThat(server.api.routes())
        .extracting(
            route ->
                (route.method() + " " + route.path() + " " + route.role()).toLowerCase(Locale.ROOT))
        .containsExactlyInAnyOrderElementsOf(described);
  }

  @Test
  void everyJsonReplyHasTheDescribedFields() throws Exception {
    String operation = server.post("/archive", "").json().text("id");
    Map<String, String> bodies =
        Map.of(
            "/events",
            "{",
            "/retention",
            "{\"keep_days\":3}",
            "/deletions",
            "{\"type\":\"deletion\",\"scope\":\"run\",\"subject\":\"r\"}");
    for (Route route : server.api.routes()) {
      if (!route.path().matches("/openapi.yaml|/v1/traces")) {
        Reply reply =
            server.send(
                route.method().name(),
                route.path().replace("{id}", operation),
                bodies.getOrDefault(route.path(), "").getBytes(UTF_8));
        // These are given no query, so their refusal is what is compared.
        assertThat(reply.status())
            .as(route.path())
            .isEqualTo(route.path().matches(".*(sql|query|scans)") ? 400 : 200);
        Map<String, Object> fields =
            at(
                description(),
                "paths",
                route.path(),
                route.method().name().toLowerCase(Locale.ROOT),
                "responses",
                reply.status() == 200 ? "200" : "default",
                "content",
                "application/json",
                "schema",
                "properties");
        assertThat(reply.json().names()).as(route.path()).isEqualTo(fields.keySet());
      }
    }
  }

  @Test
  void anUnknownRouteOrMethodSaysWhereTheRoutesAre() throws Exception {
    assertThat(List.of(server.post("/event", ""), server.send("GET", "/events", new byte[0])))
        .allSatisfy(
            reply -> assertThat(reply.json().text("error")).contains("/api/v1/openapi.yaml"))
        .extracting(Reply::status)
        .containsExactly(404, 405);
  }
}
