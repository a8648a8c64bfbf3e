package dev.joulebook.ingest.importing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import com.sun.net.httpserver.HttpServer;
import dev.joulebook.ingest.http.HttpRequester;
import dev.joulebook.ingest.importing.power.PrometheusAccess;
import dev.joulebook.ingest.importing.power.PrometheusHistory;
import dev.joulebook.model.Times;
import dev.joulebook.model.event.Boundary;
import dev.joulebook.model.event.PowerSample;
import dev.joulebook.model.event.Reject;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class PrometheusImportTest {
  private static final String DCGM =
      series("DCGM_FI_DEV_POWER_USAGE", "'Hostname':'h1','UUID':'GPU-1'", "300");
  private static final String TRITON =
      series("nv_gpu_power_usage", "'instance':'triton:8002','gpu_uuid':'GPU-1'", "301");

  private Imports imports;

  @BeforeEach
  void open(@TempDir Path folder) {
    imports = new Imports(folder);
  }

  private static String series(String name, String labels, String value) {
    return "{'metric':{'__name__':'%s',%s},'values':[[1772445600,'%s']]}"
        .formatted(name, labels, value);
  }

  private static String reply(String more, String... series) {
    return "{'data':{'resultType':'matrix','result':[%s]}%s}\n"
        .formatted(String.join(",", series), more);
  }

  private List<PowerSample> load(String replies) {
    return imports.power(null, imports.write("reply.json", replies)).all(PowerSample.class);
  }

  @Test
  void dcgmsCountersAreReadInJoulesAtAnyAge() {
    String joules = "DCGM_FI_DEV_GPU_ENERGY_JOULES_TOTAL";
    String host = "'Hostname':'h1',";
    assertThat(
            load(
                reply(
                    "",
                    series(joules, host + "'UUID':'new'", "196764"),
                    series(joules, host + "'UUID':'grace','modelName':'NVIDIA GH200'", "7"),
                    series(
                        "DCGM_FI_DEV_TOTAL_ENERGY_CONSUMPTION", host + "'UUID':'old'", "2.2e13"))))
        .extracting(PowerSample::boundary, PowerSample::joulesTotal)
        .containsExactly(
            tuple(Boundary.GPU, 196_764.0),
            tuple(Boundary.MODULE, 7.0),
            tuple(Boundary.GPU, 2.2e10));
  }

  @Test
  void lookAlikesAddNoGpu() {
    String rule = series("node:DCGM_FI_DEV_POWER_USAGE", "'Hostname':'h1'", "2400");
    String other = series("total_gpu_power_usage", "'instance':'h1:1'", "2400");
    assertThat(load(reply("", TRITON, DCGM, rule, other)))
        .extracting(PowerSample::host, PowerSample::watts)
        .containsExactly(tuple("h1", 300.0));
    assertThat(imports.notes).filteredOn(note -> note.startsWith("ignored")).hasSize(3);
  }

  @Test
  void tritonAloneIsReadAsItsGpus() {
    assertThat(load(reply("", TRITON)))
        .extracting(PowerSample::meter, PowerSample::boundary, PowerSample::watts)
        .containsExactly(tuple("GPU-1", Boundary.GPU, 301.0));
  }

  @ParameterizedTest
  @CsvSource({"pdu_milli_watts, 0.002,", "pdu_kilowatt_hours_total, , 7.2e6", "pdu_kwh, , 7.2e6"})
  void aUnitsPrefixCounts(String name, Double watts, Double joules) {
    assertThat(load(reply("", series(name, "'instance':'pdu'", "2"))))
        .extracting(PowerSample::watts, PowerSample::joulesTotal)
        .containsExactly(tuple(watts, joules));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {",'warnings':['store 2 is down']", ",'isPartial':true", ",'status':'error'"})
  void aPartialReplyIsKeptAndSaysSo(String sign) {
    assertThat(load(reply(sign, DCGM))).hasSize(1);
    assertThat(imports.notes).anyMatch(note -> note.contains("is partial"));
    assertThat(imports.all(Reject.class)).hasSize(1);
    assertThatThrownBy(() -> load(reply(sign))).hasMessageContaining("is partial");
  }

  @Test
  void adviceIsNoWarning() {
    assertThat(load(reply(",'warnings':[],'infos':['a hint'],'isPartial':false", DCGM))).hasSize(1);
    assertThat(imports.all(Reject.class)).isEmpty();
  }

  @Test
  void historyComesGzippedFromBehindALoginAndATenant() throws IOException {
    HttpServer server =
        HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.createContext(
        "/",
        exchange -> {
          boolean allowed =
              List.of(HttpRequester.basic("me", "hunter2"), "k")
                  .equals(
                      List.of(
                          exchange.getRequestHeaders().getFirst("Authorization"),
                          exchange.getRequestHeaders().getFirst("X-Key")));
          boolean own = "lab".equals(exchange.getRequestHeaders().getFirst("X-Scope-OrgID"));
          exchange.getResponseHeaders().add("Content-Encoding", "gzip");
          exchange.sendResponseHeaders(allowed ? 200 : 401, 0);
          try (OutputStream body = new GZIPOutputStream(exchange.getResponseBody())) {
            String reply = reply(",'warnings':['store 2 is down']", own ? DCGM : "");
            body.write(reply.replace('\'', '"').getBytes(UTF_8));
          }
        });
    server.start();
    try {
      int port = server.getAddress().getPort();
      imports.power(null, fetch(port, "hunter2", "lab"));
      assertThat(imports.all(PowerSample.class)).hasSize(1);
      assertThat(imports.notes).anyMatch(note -> note.contains("store 2 is down"));
      assertThatThrownBy(() -> fetch(port, "hunter2", "other"))
          .hasMessageContaining("store 2 is down");
      assertThatThrownBy(() -> fetch(port, "hunter3", "lab"))
          .hasMessageContainingAll("401", "--password-env", "--tenant")
          .hasMessageNotContaining("hunter");
    } finally {
      server.stop(0);
    }
  }

  private Path fetch(int port, String password, String tenant) throws IOException {
    PrometheusAccess access = new PrometheusAccess(Map.of("PASSWORD", password, "KEY", "k"));
    access.login("me", "PASSWORD");
    access.tenant(tenant);
    access.headerFromEnvironment("X-Key=KEY");
    Path saved = imports.folder.resolve("history.json");
    PrometheusHistory.of("127.0.0.1:" + port, null, access)
        .save(Specimens.TEN, Specimens.TEN + 60 * Times.SECOND, saved, Progress.NONE);
    return saved;
  }
}
