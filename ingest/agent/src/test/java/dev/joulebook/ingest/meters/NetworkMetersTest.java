package dev.joulebook.ingest.meters;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;
import static org.assertj.core.api.Assertions.within;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.sun.net.httpserver.HttpServer;
import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsServer;
import dev.joulebook.ingest.Fixtures;
import dev.joulebook.ingest.config.ConfigReader;
import dev.joulebook.model.Times;
import dev.joulebook.model.event.Boundary;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.time.Duration;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class NetworkMetersTest {
  @TempDir Path folder;
  private Devices device;

  @BeforeEach
  void start() throws IOException {
    device = new Devices(HttpServer.create());
    Files.writeString(folder.resolve("secret"), "hunter2\n");
  }

  @AfterEach
  void stop() {
    device.close();
  }

  private MeterSource source(String type, String path, String more) throws IOException {
    String entry =
        "{type: %s, url: '%s'%s}"
            .formatted(type, device.url() + path, more.isEmpty() ? "" : ", " + more);
    return MeterList.read(
            Files.writeString(folder.resolve("meters.yaml"), "meters: [" + entry + "]"), "h")
        .get(0);
  }

  private List<Reading> read(String type, String path, String more) throws Exception {
    return source(type, path, more).read().readings();
  }

  private static String real(String path) throws IOException {
    return Files.readString(Fixtures.real("power/" + path));
  }

  @Test
  void realDcgmScrapesGiveTheirPublishedValues() throws Exception {
    device.replies.put("/metrics", real("dcgm/8xh100.prom"));
    assertThat(read("dcgm", "", "")).hasSize(8);
    assertThat(read("dcgm", "", "").stream().mapToDouble(Reading::watts).sum())
        .isCloseTo(583.767, within(1e-9));
    device.replies.put("/metrics", real("dcgm/l4-full-scrape.prom"));
    assertThat(read("dcgm", "/metrics", ""))
        .extracting(Reading::watts, Reading::joules)
        .containsExactly(tuple(16.365, 4742.776));
  }

  @ParameterizedTest
  @CsvSource({
    "power, 344,",
    "environment-metrics, 374,",
    "pdu-outlet, 197.4, 36166",
    "sensor-energy, , 325675"
  })
  void redfishsOwnMockUpsGiveTheirReadings(String name, Double watts, Double kwh) throws Exception {
    device.replies.put("/resource", real("redfish/" + name + ".json"));
    assertThat(read("redfish", "/resource", ""))
        .containsExactly(
            Reading.of("redfish", Boundary.WALL, watts, kwh == null ? null : kwh * 3.6e6));
  }

  @ParameterizedTest
  @CsvSource({
    "gen1-plug-s, /status, 0, 43.867",
    "gen2-plus-plug-s, /rpc/Shelly.GetStatus, 2.7, 7258.589"
  })
  void realShellyRepliesGiveTheirReadings(String name, String path, double watts, double wh)
      throws Exception {
    device.replies.put(
        path,
        new ObjectMapper().readTree(real("shelly/" + name + ".json")).get("status").toString());
    Reading reading = read("shelly", "", "").get(0);
    assertThat(reading.watts()).isEqualTo(watts);
    assertThat(reading.joules() / 3600).isCloseTo(wh, within(1e-3));
  }

  @Test
  void dcgmCountsMigOnceDropsSentinelsAndKnowsGraceHopper() throws Exception {
    device.replies.put(
        "/metrics",
        """
        DCGM_FI_DEV_POWER_USAGE{UUID='mig',GPU_I_ID='9',pod='a}b'} 301
        DCGM_FI_DEV_POWER_USAGE{UUID='mig',GPU_I_ID='2',} 300 1772445600000
        DCGM_FI_DEV_BOARD_POWER_WATTS{uuid='blank'} 140737488355330
        DCGM_FI_DEV_TOTAL_ENERGY_CONSUMPTION{uuid='blank'} 9223372036854775794
        DCGM_FI_DEV_POWER_USAGE{UUID='grace',modelName='NVIDIA GH200 96GB'} 100
        DCGM_FI_DEV_TOTAL_ENERGY_CONSUMPTION{UUID='grace',modelName='NVIDIA GH200 96GB'} 5e3
        """);
    assertThat(read("dcgm", "", ""))
        .containsExactly(
            Reading.of("blank", Boundary.GPU, null, null),
                Reading.of("grace", Boundary.GPU, 100.0, null),
            Reading.of("grace", Boundary.MODULE, null, 5.0),
                Reading.of("mig", Boundary.GPU, 300.0, null));
  }

  @Test
  void amdCountsAPartitionedGpuOnceInJoules() throws Exception {
    device.replies.put(
        "/metrics",
        """
        amd_gpu_power_usage{gpu_id='0',gpu_partition_id='0'} 0
        amd_gpu_package_power{gpu_id='0',gpu_partition_id='0'} 655
        amd_gpu_energy_consumed{gpu_id='0',gpu_partition_id='0'} 1.2e14
        amd_gpu_package_power{gpu_id='1',gpu_partition_id='1'} 0
        """);
    assertThat(read("amd", "", "")).containsExactly(Reading.of("0", Boundary.GPU, 655.0, 1.2e8));
  }

  @Test
  void dcgmsCountersAreReadInJoulesAtAnyAge() throws Exception {
    device.replies.put(
        "/metrics",
        """
        DCGM_FI_DEV_GPU_ENERGY_JOULES_TOTAL{UUID='both'} 12
        DCGM_FI_DEV_TOTAL_ENERGY_CONSUMPTION{UUID='both'} 12500
        DCGM_FI_DEV_GPU_ENERGY_JOULES_TOTAL{UUID='new'} 196764
        DCGM_FI_DEV_TOTAL_ENERGY_CONSUMPTION{UUID='year'} 2.2e13
        """);
    assertThat(read("dcgm", "", ""))
        .extracting(Reading::joules)
        .containsExactly(12.5, 196_764.0, 2.2e10);
  }

  @Test
  void otherProgramsMetricsAreNotAmds() throws Exception {
    device.replies.put(
        "/metrics",
        """
        site_gpu_power_usage{gpu_id='0'} 500
        nv_gpu_power_usage{gpu_uuid='GPU-1'} 500
        gpu_power_usage{gpu='1'} 10680
        node:gpu_power_usage{gpu_id='2'} 4000
        total_gpu_power_usage 4000
        """);
    assertThat(read("amd", "", "")).containsExactly(Reading.of("0", Boundary.GPU, 500.0, null));
  }

  @Test
  void aPinnedCertificateIsTakenUnderAnyNameAndNoOtherIs() throws Exception {
    serveTls();
    device.replies.put("/power", "{'PowerWatts':{'Reading':812}}");
    String pem = Files.readString(folder.resolve("ca.pem")).replaceAll("-----.*-----", "");
    String pin =
        HexFormat.ofDelimiter(":")
            .withUpperCase()
            .formatHex(
                MessageDigest.getInstance("SHA-256").digest(Base64.getMimeDecoder().decode(pem)));
    String otherName = "url: '" + device.url().replace("127.0.0.1", "localhost") + "/power', ";

    assertThatThrownBy(() -> endpoint(otherName + "ca_file: ca.pem").get(""))
        .hasMessageContaining("another name");
    assertThat(source("redfish", "/power", "fingerprint: " + "ab".repeat(32)).read().problem())
        .contains("another fingerprint", pin);
    assertThat(device.asked).isEmpty();
    assertThat(endpoint(otherName + "fingerprint: 'sha256 Fingerprint=" + pin + "'").get(""))
        .contains("812");
    assertThatThrownBy(() -> source("redfish", "", "fingerprint: " + "ab".repeat(20)))
        .hasMessageContaining("SHA-256");
    assertThatThrownBy(() -> endpoint("url: 127.0.0.1, fingerprint: '" + pin + "'"))
        .hasMessageContaining("https://");
  }

  private Endpoint endpoint(String yaml) throws IOException {
    return new Endpoint(
        Fixtures.settings(folder, "type: redfish, " + yaml).bind(SourceConfig.class),
        Endpoint.Login.UP_FRONT);
  }

  @Test
  void anyMetricCanBeMappedButSeriesAreNeverMerged() throws Exception {
    device.replies.put(
        "/metrics",
        "pdu_kwh{rack='a',outlet='1'} 2\npdu_kwh{rack='a',outlet='2'} 3\npdu_kwh{rack='b',outlet='1'} 9\n");
    String mapping = "metric: pdu_kwh, unit: kWh, boundary: wall, labels: {rack: a}";
    assertThat(read("prometheus", "", mapping + ", meter_label: outlet"))
        .extracting(Reading::meter, Reading::joules)
        .containsExactly(tuple("pdu_kwh:1", 7.2e6), tuple("pdu_kwh:2", 10.8e6));
    assertThat(source("prometheus", "", mapping).read().problem()).contains("meter_label");
  }

  @ParameterizedTest
  @CsvSource({"30, 30.0", "1,"})
  void anExporterThatRenewsSlowlyIsNoticed(int periodS, Double refreshS) throws Exception {
    AtomicLong clock = new AtomicLong();
    Endpoint endpoint =
        new Endpoint(
            ConfigReader.of(Map.of("type", "redfish", "url", device.url()))
                .bind(SourceConfig.class),
            Endpoint.Login.UP_FRONT);
    Exporter exporter =
        new Exporter(endpoint, new DcgmMapping(), Duration.ofSeconds(1), clock::get);
    for (int second = 0; second <= 60; second += Math.min(periodS, 10)) {
      clock.set(second * Times.SECOND);
      device.replies.put(
          "/metrics", "DCGM_FI_DEV_POWER_USAGE{UUID='g'} " + (100 + second / periodS));
      assertThat(exporter.read()).hasSize(1);
    }
    assertThat(exporter.read().get(0).refreshS()).isEqualTo(refreshS);
  }

  @Test
  void redfishFindsItsChassisBehindALoginAndAPrivateAuthority() throws Exception {
    serveTls();
    device.replies.put(
        "/redfish/v1/Chassis", "{'Members':[{'@odata.id':'/rack'},{'@odata.id':'/server'}]}");
    device.replies.put("/rack", "{}");
    device.replies.put("/server", "{'Power':{'@odata.id':'/server/Power'}}");
    device.replies.put(
        "/server/Power",
        "{'PowerControl':[{'PowerConsumedWatts':812,'PowerCapacityWatts':3000},{'PowerConsumedWatts':90}]}");
    String login = "Basic " + Base64.getEncoder().encodeToString("root:hunter2".getBytes(UTF_8));
    device.admits =
        exchange -> login.equals(exchange.getRequestHeaders().getFirst("Authorization"));

    assertThat(read("redfish", "", "username: root, password_file: secret, ca_file: ca.pem"))
        .extracting(Reading::watts)
        .containsExactly(812.0);
    assertThat(source("redfish", "", "username: root, password_file: secret").read().problem())
        .contains("ca_file");
    MeterSource.Outcome refused =
        source("redfish", "", "username: other, password_file: secret, ca_file: ca.pem").read();
    assertThat(refused.problem()).contains("refused the login").doesNotContain("hunter2");
    assertThat(refused.pause()).isGreaterThan(Duration.ofMinutes(1));
    assertThat(refused.readings())
        .containsExactly(Reading.of("redfish", Boundary.WALL, null, null));
  }

  @Test
  void shellyAnswersADigestChallengeAndAsksWhichChannel() throws Exception {
    device.replies.put(
        "/rpc/Shelly.GetStatus",
        "{'switch:0':{'apower':1},'switch:1':{'apower':2,'aenergy':{'total':0.5}}}");
    device.admits =
        exchange -> {
          exchange
              .getResponseHeaders()
              .add(
                  "WWW-Authenticate",
                  "Digest qop=\"auth\", realm=\"plug\", nonce=\"1\", algorithm=SHA-256");
          String answer = String.valueOf(exchange.getRequestHeaders().getFirst("Authorization"));
          Function<String, String> part =
              name -> answer.replaceFirst(".*\\b" + name + "=\"?([^\",]+).*", "$1");
          String expected =
              sha256(
                  String.join(
                      ":",
                      sha256("admin:plug:hunter2"),
                      "1",
                      part.apply("nc"),
                      part.apply("cnonce"),
                      "auth",
                      sha256("GET:/rpc/Shelly.GetStatus")));
          return expected.equals(part.apply("response"));
        };
    assertThat(read("shelly", "", "password_file: secret, channel: 1"))
        .extracting(Reading::watts, Reading::joules)
        .containsExactly(tuple(2.0, 1800.0));
    assertThat(source("shelly", "", "password_file: secret").read().problem())
        .contains("2 channels");
  }

  @Test
  void tasmotaReadsKilowattHoursAndNeverShowsItsPassword() throws Exception {
    device.replies.put(
        "/cm", "{'StatusSNS':{'ENERGY':{'Total':1.5,'Power':42,'ApparentPower':60}}}");
    MeterSource plug = source("tasmota", "", "password_file: secret");
    assertThat(plug.read().readings())
        .extracting(Reading::watts, Reading::joules)
        .containsExactly(tuple(42.0, 5.4e6));
    assertThat(device.asked).containsExactly("/cm?cmnd=Status%208&user=admin&password=hunter2");
    device.replies.put("/cm", "{'StatusSNS':{'ENERGY':{'Total':1.5,'Power':[42,7]}}}");
    assertThat(read("tasmota", "", "channel: 1"))
        .extracting(Reading::watts, Reading::joules)
        .containsExactly(tuple(7.0, null));
    device.close();
    assertThat(plug.read().problem() + plug.label())
        .contains("cannot be reached")
        .doesNotContain("hunter2");
  }

  private static String sha256(String text) {
    try {
      return HexFormat.of()
          .formatHex(MessageDigest.getInstance("SHA-256").digest(text.getBytes(UTF_8)));
    } catch (NoSuchAlgorithmException impossible) {
      throw new AssertionError(impossible);
    }
  }

  private void serveTls() throws Exception {
    HttpsServer server = HttpsServer.create();
    server.setHttpsConfigurator(new HttpsConfigurator(Fixtures.loopbackTls(folder)));
    device.close();
    device = new Devices(server);
  }
}
