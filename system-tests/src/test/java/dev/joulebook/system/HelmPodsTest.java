package dev.joulebook.system;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.joulebook.server.api.Role;
import dev.joulebook.server.api.TokenFile;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * The product, started as the chart's pods would start it. They listen on every address, so all
 * runs in a network that has only loopback. There, every port is free.
 */
@Tag("system")
class HelmPodsTest {
  @TempDir Path folder;
  private Programs programs;
  private Pod serve;
  private Process serving;
  private String token;
  private String url;

  @BeforeEach
  void makeNetworkAndTokens() throws Exception {
    programs = new Programs(folder);
    programs.environment.put("AWS_EC2_METADATA_DISABLED", "true");
    programs.privateNetwork();
    Path tokens = secret("tokens/tokens.txt", "");
    token = TokenFile.add(tokens, "me", Role.ADMIN);
    // With the newline that a Secret made from the output of `joulebook token` has.
    secret("agent/token", TokenFile.add(tokens, "agents", Role.WRITE) + "\n");
    programs.simulator(9400);
  }

  @AfterEach
  void stop() {
    programs.close();
  }

  @Test
  void onAVolumeWithTheEmbeddedBrokerAndTls() throws Exception {
    secret("sql/password", "for-grafana\n");
    Path certificate = secret("tls/tls.crt", "");
    programs.output(
        List.of(
            "openssl",
            "req",
            "-x509",
            "-newkey",
            "rsa:2048",
            "-nodes",
            "-subj",
            "/CN=serve",
            "-addext",
            "subjectAltName=DNS:joulebook.team.svc,IP:127.0.0.2",
            "-keyout",
            secret("tls/tls.key", "").toString(),
            "-out",
            certificate.toString()));
    secret("tls/ca.crt", Files.readString(certificate));
    url = "https://joulebook.team.svc:8464";

    reachFirstResultAndReading(
        "embedded", List.of(), List.of("--server-ca=/etc/joulebook/tls/ca.crt"));

    assertThat(folder.resolve("agent/tls/tls.key")).doesNotExist();
    assertThat(programs.log("serve")).contains("Kafka at 127.0.0.1:9092");
    assertThatThrownBy(() -> programs.output(Pod.connect(9092))).hasMessageContaining("refused");
    assertThat(curl("--cacert", certificate.toString(), "https://127.0.0.2:8464/api/v1/status"))
        .endsWith("401");

    serving.destroy();
    assertThat(serving.waitFor()).as(programs.log("serve")).isZero();
    startServe();
    assertThat(
            programs.output(
                List.of(
                    "psql",
                    "-XAtc",
                    "SELECT run, attempts FROM operating_points",
                    "host=127.0.0.2 port=%d user=grafana password=for-grafana sslmode=require"
                        .formatted(serve.port("sql")))))
        .isEqualTo("first|10\n");
  }

  @Test
  void onAnExistingKafkaFlinkAndS3() throws Exception {
    secret("kafka/client.properties", "request.timeout.ms=10000\n");
    secret("s3/AWS_ACCESS_KEY_ID", "test");
    secret("s3/AWS_SECRET_ACCESS_KEY", SeaweedFs.SECRET);
    Process broker = programs.broker(19092);
    Process store = startStore();
    programs.setEnvironment(
        Map.of(
            "AWS_ENDPOINT_URL_S3",
            "http://127.0.0.1:28333",
            "AWS_REGION",
            "us-east-1",
            "AWS_ACCESS_KEY_ID",
            "test",
            "AWS_SECRET_ACCESS_KEY",
            SeaweedFs.SECRET));
    int flink = programs.jobManager();
    programs.taskManager();
    programs.taskManager();
    Await.until(
        () ->
            assertThat(curl("http://127.0.0.1:" + flink + "/overview"))
                .contains("\"taskmanagers\":2"));
    url = "http://joulebook.team.svc:8464";

    reachFirstResultAndReading(
        "existing", List.of("--set=flink.address=127.0.0.1:" + flink), List.of());

    assertThat(programs.log("serve")).contains("Kafka at 127.0.0.1:19092, topic team.events");
    assertThat(
            programs.output(
                serve.exec(
                    Map.of(),
                    List.of(
                        "runs", "--warehouse=s3://lake/$(HOME) $$ {{ .Release.Name }}: \"a\""))))
        .contains("first");

    Programs.kill(broker);
    Programs.kill(store);
    Await.until(() -> assertThat(curl("http://127.0.0.2:9464/health")).endsWith("503"));
    programs.output(serve.probe("livenessProbe"));
    programs.output(serve.probe("readinessProbe"));
  }

  private void reachFirstResultAndReading(
      String values, List<String> helmOptions, List<String> clientOptions) throws Exception {
    Chart chart = Chart.render(programs, values, helmOptions.toArray(String[]::new));
    Path secrets = folder.resolve("secrets");
    serve = new Pod(folder.resolve("serve"), chart, "Deployment", "joulebook", secrets);
    assertThat(chart.object("Service", "joulebook").at("/spec/ports/0/targetPort").asText())
        .isEqualTo("http");
    Await.until(() -> assertThat(curl("http://127.0.0.1:9400/metrics")).endsWith("200"));
    programs.start(
        "agent",
        new Pod(folder.resolve("agent"), chart, "DaemonSet", "joulebook-agent", secrets).command());
    startServe();
    Files.write(folder.resolve("serve/tmp/first.jsonl"), Events.steady("first", 0, ""));

    assertThat(client(clientOptions, "import", "/tmp/first.jsonl"))
        .contains("first (complete, revision 1)", "10 of 10 attempts");
    Await.until(
        () ->
            assertThat(
                    client(
                        clientOptions,
                        "sql",
                        "SELECT DISTINCT host, meter FROM power_samples",
                        "--format=csv"))
                .as(programs.log("agent"))
                .contains("node-1,GPU-simulated-0"));
    assertThat(curl("http://127.0.0.2:9464/metrics")).contains("joulebook_ready 1");
  }

  private void startServe() throws Exception {
    serving = programs.start("serve", serve.command());
    Await.until(
        () -> {
          if (!serving.isAlive()) {
            throw new IllegalStateException(programs.log("serve"));
          }
          for (String probe : List.of("startupProbe", "readinessProbe", "livenessProbe")) {
            programs.output(serve.probe(probe));
          }
          assertThat(curl("http://127.0.0.2:9464/health"))
              .as(programs.log("serve"))
              .endsWith("200");
        });
  }

  private Process startStore() throws Exception {
    Path identities =
        Files.writeString(
            folder.resolve("s3.json"),
            Events.json(
                "'identities':[{'name':'test','credentials':[{'accessKey':'test','secretKey':'%s'}],'actions':['Admin']}]"
                    .formatted(SeaweedFs.SECRET)));
    Process store =
        programs.start(
            "weed",
            List.of(
                "weed",
                "server",
                "-dir=.",
                "-ip=127.0.0.1",
                "-ip.bind=127.0.0.1",
                "-master.telemetry=false",
                "-filer",
                "-s3",
                "-s3.port=28333",
                "-s3.config=" + identities,
                "-master.volumeSizeLimitMB=64",
                "-volume.max=100"));
    Await.until(() -> assertThat(curl("http://127.0.0.1:28333/status")).endsWith("200"));
    Process shell = programs.start("shell", List.of("weed", "shell", "-master=127.0.0.1:9333"));
    try (OutputStream commands = shell.getOutputStream()) {
      commands.write("s3.bucket.create -name lake\n".getBytes(UTF_8));
    }
    assertThat(shell.waitFor()).isZero();
    return store;
  }

  private String client(List<String> options, String... words) throws Exception {
    List<String> arguments = new ArrayList<>(List.of(words));
    arguments.addAll(options);
    try {
      return programs.output(serve.exec(Map.of("JOULEBOOK_SERVER", url, "JOULEBOOK_TOKEN", token), arguments));
    } catch (InterruptedException timedOut) {
      throw new IllegalStateException(programs.logTails(), timedOut);
    }
  }

  /** The body, and then the status. */
  private String curl(String... arguments) throws Exception {
    List<String> command =
        new ArrayList<>(List.of("curl", "-sS", "--noproxy", "*", "-w", "%{http_code}"));
    command.addAll(List.of(arguments));
    return programs.output(command);
  }

  private Path secret(String key, String content) throws IOException {
    Path file = folder.resolve("secrets").resolve(key);
    Files.createDirectories(file.getParent());
    return Files.writeString(file, content);
  }
}
