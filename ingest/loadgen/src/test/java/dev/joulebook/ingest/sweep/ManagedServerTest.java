package dev.joulebook.ingest.sweep;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpServer;
import dev.joulebook.ingest.Fixtures;
import dev.joulebook.ingest.bench.Experiment;
import dev.joulebook.ingest.importing.Settings;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** With real processes. The "server" is up while a file of that name exists. */
@Tag("system")
class ManagedServerTest {
  @TempDir Path folder;
  private HttpServer health;

  @BeforeEach
  void listen() throws IOException {
    health = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    health.createContext(
        "/health",
        exchange -> {
          try (exchange) {
            exchange.sendResponseHeaders(Files.exists(folder.resolve("up")) ? 200 : 503, -1);
          }
        });
    health.start();
  }

  @AfterEach
  void close() {
    health.stop(0);
  }

  private ManagedServer server(String keys) throws IOException {
    String yaml =
        "url: '127.0.0.1:%d', model: m, matrix: {v: ['$(touch run); *']}, server: {stop_timeout: 1, %s}";
    Matrix matrix =
        new Experiment(
                Fixtures.settings(folder, yaml.formatted(health.getAddress().getPort(), keys)),
                Settings.NONE)
            .matrix()
            .orElseThrow();
    return matrix.server(matrix.configurations().get(0));
  }

  @Test
  void valuesArriveAsTheyAreAndAServerInTheBackgroundIsStoppedByItsCommand() throws Exception {
    ManagedServer server =
        server(
            """
            start: [sh, -c, 'printf "%s\\n" "$1" "$JOULEBOOK_PARAM_V" "$OWN" > got; touch up', sh, '{v}'],
            stop: [rm, up], env: {OWN: '{v}'}""");

    server.start();
    server.requireRunning();
    server.stop();

    assertThat(Files.readAllLines(folder.resolve("got")))
        .hasSize(3)
        .containsOnly("$(touch run); *");
    assertThat(folder).isDirectoryNotContaining("glob:**/{up,run}");
  }

  @Test
  void aServerThatNeverAnswersIsEndedWithItsChildrenThoughItIgnoresTheSignal() throws Exception {
    ManagedServer server =
        server(
            "start: [sh, -c, 'trap \"\" TERM; sleep 600 & echo $! > child; echo loading; wait'], ready_timeout: 1");

    assertThatThrownBy(server::start)
        .hasMessageContainingAll("within ready_timeout", "its output ends: loading");
    server.stop();

    assertThat(
            ProcessHandle.of(Long.parseLong(Files.readString(folder.resolve("child")).strip()))
                .flatMap(child -> child.info().command()))
        .isEmpty();
    Files.delete(server.keptLog().orElseThrow());
  }

  @Test
  void anotherServerAtTheAddressIsNeverMeasured() throws Exception {
    Files.createFile(folder.resolve("up"));
    ManagedServer server = server("start: [touch, started]");

    assertThatThrownBy(server::start).hasMessageContaining("another server already answers");
    server.stop();

    assertThat(folder.resolve("started")).doesNotExist();
  }
}
