package dev.joulebook.ingest.meters;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.Headers;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsServer;
import dev.joulebook.ingest.Fixtures;
import dev.joulebook.ingest.http.HttpRequester;
import dev.joulebook.ingest.text.ProxySettings;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class EndpointTest {
  @TempDir Path folder;
  private final List<String> asked = new CopyOnWriteArrayList<>();
  private volatile Headers lastHeaders;
  private HttpServer server;
  private String address;

  @BeforeEach
  void start() throws IOException {
    Files.writeString(folder.resolve("secret"), "hunter2");
    server = serve(HttpServer.create());
    address = "127.0.0.1:" + server.getAddress().getPort();
  }

  @AfterEach
  void stop() {
    server.stop(0);
  }

  private HttpServer serve(HttpServer created) throws IOException {
    created.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    created.createContext("/", this::answer);
    created.start();
    return created;
  }

  /** {@code /to?X} redirects to X. */
  private void answer(HttpExchange exchange) throws IOException {
    try (exchange) {
      asked.add(exchange.getRequestURI().toString());
      lastHeaders = exchange.getRequestHeaders();
      String path = exchange.getRequestURI().getPath();
      if (path.equals("/to") || path.equals("/loop")) {
        String next = path.equals("/to") ? exchange.getRequestURI().getQuery() : path;
        exchange.getResponseHeaders().add("Location", next);
        exchange.sendResponseHeaders(308, -1);
        return;
      }
      ByteArrayOutputStream packed = new ByteArrayOutputStream();
      try (OutputStream gzip = new GZIPOutputStream(packed)) {
        gzip.write(path.equals("/huge") ? new byte[9 << 20] : "watts 812".getBytes(UTF_8));
      }
      exchange.getResponseHeaders().add("Content-Encoding", "gzip");
      exchange.sendResponseHeaders(200, 0);
      exchange
          .getResponseBody()
          .write(
              Arrays.copyOf(packed.toByteArray(), packed.size() - (path.equals("/cut") ? 11 : 0)));
    }
  }

  private String get(String url, String more, Map<String, String> environment) throws Exception {
    return new Endpoint(
            Fixtures.settings(
                    folder,
                    "url: '%s', password_file: secret%s".formatted(url, more) + ", type: redfish")
                .bind(SourceConfig.class),
            Endpoint.Login.UP_FRONT,
            new ProxySettings(environment))
        .get("");
  }

  private String get(String path) throws Exception {
    return get("http://" + address + path, "", Map.of());
  }

  @Test
  void aGzippedReplyIsUnpackedUnlessItIsCutOrHuge() throws Exception {
    assertThat(get("/power")).isEqualTo("watts 812");
    assertThatThrownBy(() -> get("/cut")).isInstanceOf(DeviceException.class);
    assertThatThrownBy(() -> get("/huge")).hasMessageContaining("over 8 MiB");
  }

  @Test
  void aRedirectIsFollowedWithTheLoginOnlyWithinTheHost() throws Exception {
    assertThat(get("/to?power/")).isEqualTo("watts 812");
    assertThat(lastHeaders.getFirst("Authorization"))
        .isEqualTo(HttpRequester.basic("admin", "hunter2"));
    // The same server under another name, so that following would show.
    String elsewhere = "http://localhost:" + server.getAddress().getPort() + "/elsewhere";
    assertThatThrownBy(() -> get("/to?" + elsewhere))
        .hasMessageContaining("another host (localhost)");
    assertThat(asked).doesNotContain("/elsewhere");
    assertThatThrownBy(() -> get("/loop")).hasMessageContaining("in a circle");
  }

  @Test
  void aRedirectMayLeadIntoTlsButNotOutOfIt() throws Exception {
    HttpsServer secure = HttpsServer.create();
    secure.setHttpsConfigurator(new HttpsConfigurator(Fixtures.loopbackTls(folder)));
    serve(secure);
    try {
      String tls = "https://127.0.0.1:" + secure.getAddress().getPort();
      String trust = ", ca_file: ca.pem";
      assertThat(get("http://" + address + "/to?" + tls + "/power", trust, Map.of()))
          .isEqualTo("watts 812");
      assertThatThrownBy(() -> get(tls + "/to?http://" + address + "/clear", trust, Map.of()))
          .hasMessageContaining("from https to http");
      assertThat(asked).doesNotContain("/clear");
    } finally {
      secure.stop(0);
    }
  }

  @Test
  void aNameWithAnUnderscoreIsReachedThroughTheProxy() throws Exception {
    String url = "http://dcgm_exporter.test:9400/metrics";
    Map<String, String> environment = Map.of("HTTP_PROXY", "http://me:sesame@" + address);
    assertThat(get(url, "", environment)).isEqualTo("watts 812");
    assertThat(asked).containsExactly(url);
    assertThat(lastHeaders.getFirst("Proxy-Authorization"))
        .isEqualTo(HttpRequester.basic("me", "sesame"));
    server.stop(0);
    assertThatThrownBy(() -> get(url, "", environment))
        .hasMessageContainingAll("HTTP_PROXY", "NO_PROXY")
        .hasMessageNotContaining("sesame");
  }
}
