package dev.joulebook.system;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import dev.joulebook.files.Disk;
import dev.joulebook.server.cluster.TestBroker;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The rendered chart, before a real API server that checks it against the restricted standard. */
@Tag("system")
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class HelmChartTest {
  private Path folder;
  private Programs programs;

  @BeforeAll
  void startApiServer(@TempDir Path temporary) throws Exception {
    folder = temporary;
    programs = new Programs(folder);
    String clients = "http://127.0.0.1:" + TestBroker.freePort();
    String peers = "http://127.0.0.1:" + TestBroker.freePort();
    int port = TestBroker.freePort();
    Path key = folder.resolve("accounts.key");
    programs.output(List.of("openssl", "genrsa", "-out", key.toString(), "2048"));
    programs.start(
        "etcd",
        List.of(
            "etcd",
            "--data-dir=data",
            "--listen-client-urls=" + clients,
            "--advertise-client-urls=" + clients,
            "--listen-peer-urls=" + peers,
            "--initial-advertise-peer-urls=" + peers,
            "--initial-cluster=default=" + peers));
    programs.start(
        "apiserver",
        List.of(
            "kube-apiserver",
            "--etcd-servers=" + clients,
            "--bind-address=127.0.0.1",
            "--advertise-address=127.0.0.1",
            "--endpoint-reconciler-type=none",
            "--secure-port=" + port,
            "--cert-dir=" + folder,
            "--token-auth-file="
                + Files.writeString(folder.resolve("tokens.csv"), "test,admin,1,system:masters\n"),
            "--authorization-mode=RBAC",
            "--service-account-issuer=https://127.0.0.1:" + port,
            "--service-account-key-file=" + key,
            "--service-account-signing-key-file=" + key,
            "--service-cluster-ip-range=10.96.0.0/24"));
    Path config =
        Files.writeString(
            folder.resolve("kubeconfig"),
            """
            apiVersion: v1
            kind: Config
            clusters: [{name: test, cluster: {server: "https://127.0.0.1:%d", certificate-authority: apiserver.crt}}]
            users: [{name: test, user: {token: test}}]
            contexts: [{name: test, context: {cluster: test, user: test, namespace: team}}]
            current-context: test
            """
                .formatted(port));
    programs.environment.put("KUBECONFIG", config.toString());
    programs.environment.put("HOME", folder.toString());
    Await.until(() -> programs.output(List.of("kubectl", "get", "--raw=/readyz")));
    programs.output(List.of("kubectl", "create", "namespace", "team"));
    programs.output(
        List.of(
            "kubectl", "label", "namespace", "team", "pod-security.kubernetes.io/warn=restricted"));
  }

  @AfterAll
  void stop() {
    programs.close();
  }

  @ParameterizedTest
  @ValueSource(strings = {"least", "embedded", "existing", "options"})
  void isValidAndRestricted(String values) throws Exception {
    assertThat(validate(Chart.render(programs, values)))
        .contains("deployment.apps/joulebook created");
  }

  @Test
  void theManualsValuesAreValidAndRestrictedAsEachIsAdded() throws Exception {
    Matcher block =
        Pattern.compile("(?s)```yaml\n(.*?)```")
            .matcher(Files.readString(Chart.ROOT.resolve("docs/kubernetes.md")));
    programs.output(List.of("kubectl", "create", "namespace", "monitoring"));
    List<String> files = new ArrayList<>();
    String created = "";
    while (block.find()) {
      files.add(
          "--values="
              + Files.writeString(
                  folder.resolve("manual-" + files.size() + ".yaml"), block.group(1)));
      created = validate(Chart.render(programs, "least", files.toArray(String[]::new)));
    }

    assertThat(created)
        .contains(
            "daemonset.apps/joulebook-agent created", "configmap/joulebook-datasource created");
  }

  @Test
  void theApiServerRefusesWhatIsWrong() throws Exception {
    Chart misspelt = Chart.render(programs, "least", "--set=serve.resources.limit.cpu=1");

    assertThatThrownBy(() -> validate(misspelt)).hasMessageContaining("unknown field");
  }

  @ParameterizedTest
  @ValueSource(strings = {"agent.rapl=true", "agent.spoolHostPath=/var/spool/joulebook"})
  void whatNeedsTheNodesFilesIsValidButNotRestricted(String value) throws Exception {
    Chart chart = Chart.render(programs, "embedded", "--set=" + value);

    assertThatThrownBy(() -> validate(chart))
        .hasMessageContainingAll(
            "restricted volume types", "daemonset.apps/joulebook-agent created", "1 warning");
  }

  @Test
  void anUpgradeKeepsOneWriterAndUninstallingKeepsTheWarehouse() throws Exception {
    programs.output(List.of("kubectl", "create", "namespace", "installed"));
    programs.output(Chart.helm("install", "least", "--namespace=installed"));
    programs.output(
        Chart.helm(
            "upgrade", "embedded", "--namespace=installed", "--set=serviceMonitor.enabled=false"));

    assertThat(
            programs.output(
                List.of(
                    "kubectl",
                    "-n",
                    "installed",
                    "get",
                    "deployment/joulebook",
                    "-o=jsonpath={.spec.replicas} {.spec.strategy.type}")))
        .isEqualTo("1 Recreate");
    programs.output(List.of("helm", "uninstall", "joulebook", "--namespace=installed"));
    assertThat(
            programs.output(
                List.of(
                    "kubectl",
                    "-n",
                    "installed",
                    "get",
                    "deployments,daemonsets,pvc",
                    "-o=jsonpath={.items[*].kind}{..deletionTimestamp}")))
        .isEqualTo("PersistentVolumeClaim");
  }

  @Test
  void monitoringGetsTheProjectsDashboardsAndAlertsAndFindsThePod() throws Exception {
    Chart chart = Chart.render(programs, "embedded");

    assertThat(Disk.list(Chart.ROOT.resolve("deploy/grafana/dashboards")))
        .isNotEmpty()
        .allSatisfy(
            file -> {
              String name = file.getFileName().toString();
              JsonNode map =
                  chart.object("ConfigMap", "joulebook-dashboard-" + name.replace(".json", ""));
              assertThat(map.at("/data/joulebook-" + name).asText())
                  .isEqualTo(Files.readString(file));
            });
    assertThat(chart.object("PrometheusRule", "joulebook").path("spec"))
        .isEqualTo(
            Chart.parse(Files.readString(Chart.ROOT.resolve("deploy/prometheus/alerts.yml"))));
    JsonNode monitor = chart.object("ServiceMonitor", "joulebook").path("spec");
    JsonNode service = chart.object("Service", "joulebook-metrics");
    assertThat(monitor.at("/selector/matchLabels")).isEqualTo(service.at("/metadata/labels"));
    assertThat(monitor.at("/endpoints/0/port")).isEqualTo(service.at("/spec/ports/0/name"));
    assertThat(service.at("/spec/selector"))
        .isEqualTo(chart.object("Service", "joulebook").at("/spec/selector"))
        .isEqualTo(chart.object("Deployment", "joulebook").at("/spec/template/metadata/labels"));
  }

  @Test
  void aPackageCarriesTheFilesThatTheChartLinksTo(@TempDir Path packages) throws Exception {
    programs.output(
        List.of("helm", "package", Chart.FOLDER.toString(), "--destination=" + packages));
    List<String> fromPackage = new ArrayList<>(Chart.helm("template", "embedded"));
    fromPackage.set(
        fromPackage.indexOf(Chart.FOLDER.toString()), Disk.list(packages).get(0).toString());

    assertThat(Chart.of(programs.output(fromPackage)))
        .isEqualTo(Chart.render(programs, "embedded"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          least    | image.repository=                       | image.repository is empty
          least    | image.repository=joulebook:1            | move that to image.tag
          least    | tokens.secret=                          | tokens.secret is empty
          least    | persistance.enabled=true                | persistance
          least    | persistence.enabled=false               | the warehouse would be lost
          least    | s3.warehouse=gs://lake                  | give s3://BUCKET/PREFIX
          existing | s3.endpoint=minio:9000                  | s3.endpoint is not a URL
          existing | kafka.servers=kafka-1                   | kafka.servers is not HOST:PORT
          existing | flink.address=flink                     | flink.address is not HOST:PORT
          existing | agent.extraArgs={--host=all}            | has --host, which the chart decides
          least    | s3.warehouse=s3://lake                  | s3.region is empty
          least    | s3.secret=s3                            | go with s3.warehouse
          least    | kafka.secret=kafka                      | go with kafka.servers
          least    | flink.address=flink:8081                | cannot reach the embedded broker
          least    | grafana.enabled=true                    | set sql.secret
          least    | serve.extraArgs={--listen=0.0.0.0}      | has --listen, which the chart decides
          least    | agent.enabled=true                      | agent.secret is empty
          existing | kafka.servers=                          | would lose acknowledged events
          existing | s3.warehouse=,persistence.enabled=true  | set s3.warehouse too
          embedded | agent.dcgmPort=0                        | has no meter
          embedded | agent.nvml=true                         | read the same GPUs
          embedded | agent.nodes.a.meters[0].type=rapl       | set agent.rapl instead
          embedded | agent.nodes.a.meters[0].type=ipmi       | has no /dev/ipmi0
          """)
  void refusesWhatCannotWork(String values, String change, String message) {
    assertThatThrownBy(() -> Chart.render(programs, values, "--set=" + change))
        .hasMessageContaining(message);
  }

  /** Leaves out the Prometheus Operator's kinds, which a bare API server does not know. */
  private String validate(Chart chart) throws Exception {
    Path file =
        Files.write(
            folder.resolve("rendered.yaml"),
            chart.documents().stream()
                .filter(each -> !each.contains("monitoring.coreos.com/"))
                .map(each -> "---\n" + each)
                .toList());
    return programs.output(
        List.of(
            "kubectl",
            "apply",
            "--dry-run=server",
            "--validate=strict",
            "--warnings-as-errors",
            "--filename=" + file));
  }
}
