package dev.joulebook.system;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import dev.joulebook.files.Disk;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Stands in for the kubelet and the image: gives the real launcher a rendered pod's arguments,
 * environment and mounts, unchanged, in a read-only root. It needs {@link Programs#privateNetwork}.
 */
final class Pod {
  private static final Map<String, String> FIELDS =
      Map.of("spec.nodeName", "node-1", "status.hostIP", "127.0.0.1");
  private static final Pattern REFERENCE = Pattern.compile("\\$\\$|\\$\\((\\w+)\\)");
  private static final String LAUNCHER = "/opt/joulebook/bin/joulebook";

  private final JsonNode container;
  private final List<String> sandbox = new ArrayList<>();
  private final Map<String, String> environment = new LinkedHashMap<>();

  /** {@code secrets} has a folder for each Secret, with a file for each key. */
  Pod(Path folder, Chart chart, String kind, String name, Path secrets) throws IOException {
    JsonNode spec = chart.object(kind, name).at("/spec/template/spec");
    container = spec.at("/containers/0");
    Path root = image(folder.resolve("root"));
    sandbox.addAll(
        List.of(
            "unshare",
            "-m",
            "sh",
            Chart.FIXTURES.resolve("container.sh").toString(),
            root.toString()));
    for (JsonNode volume : spec.path("volumes")) {
      Path content = Files.createDirectories(folder.resolve(volume.path("name").asText()));
      fill(content, volume, chart, secrets);
    }
    for (JsonNode mount : container.path("volumeMounts")) {
      String path = mount.path("mountPath").asText();
      Files.createDirectories(Path.of(root + path));
      sandbox.addAll(
          List.of(
              folder.resolve(mount.path("name").asText()).toString(),
              path,
              mount.path("readOnly").asBoolean() ? "ro" : "rw"));
    }
    sandbox.addAll(
        List.of(
            "--",
            "env",
            "-i",
            "PATH=/usr/bin:/bin",
            "AWS_EC2_METADATA_DISABLED=true",
            "JAVA_HOME=/host" + System.getProperty("java.home"),
            Arrays.stream(System.getProperty("java.class.path").split(File.pathSeparator))
                .map(entry -> "/host" + entry)
                .collect(joining(File.pathSeparator, "JOULEBOOK_CLASSPATH=", ""))));
    for (JsonNode variable : container.path("env")) {
      environment.put(variable.path("name").asText(), value(variable, secrets));
    }
  }

  /** The container's own process. */
  List<String> command() {
    List<String> arguments = new ArrayList<>();
    container.path("args").forEach(argument -> arguments.add(expand(argument.asText())));
    return exec(Map.of(), arguments);
  }

  /** Another command of the product in this pod. */
  List<String> exec(Map<String, String> variables, List<String> arguments) {
    List<String> command = new ArrayList<>(sandbox);
    environment.forEach((name, value) -> command.add(name + "=" + value));
    variables.forEach((name, value) -> command.add(name + "=" + value));
    command.add(LAUNCHER);
    command.addAll(arguments);
    return command;
  }

  /**
   * Succeeds when that probe would. It asks 127.0.0.2, which a loopback listener does not answer.
   */
  List<String> probe(String name) {
    JsonNode probe = container.path(name);
    return probe.has("httpGet")
        ? List.of(
            "curl",
            "-fsS",
            "--noproxy",
            "*",
            "http://127.0.0.2:"
                + port(probe.at("/httpGet/port").asText())
                + probe.at("/httpGet/path").asText())
        : connect(port(probe.at("/tcpSocket/port").asText()));
  }

  static List<String> connect(int port) {
    return List.of("bash", "-c", ": </dev/tcp/127.0.0.2/" + port);
  }

  int port(String name) {
    for (JsonNode port : container.path("ports")) {
      if (port.path("name").asText().equals(name)) {
        return port.path("containerPort").asInt();
      }
    }
    throw new AssertionError("the container has no port " + name);
  }

  private String value(JsonNode variable, Path secrets) throws IOException {
    JsonNode secret = variable.at("/valueFrom/secretKeyRef");
    if (!secret.isMissingNode()) {
      return Files.readString(
          secrets.resolve(secret.path("name").asText()).resolve(secret.path("key").asText()));
    }
    return variable.has("value")
        ? expand(variable.path("value").asText())
        : requireNonNull(FIELDS.get(variable.at("/valueFrom/fieldRef/fieldPath").asText()));
  }

  private String expand(String text) {
    return REFERENCE
        .matcher(text)
        .replaceAll(
            found ->
                Matcher.quoteReplacement(
                    found.group(1) == null
                        ? "$"
                        : environment.getOrDefault(found.group(1), found.group())));
  }

  private static void fill(Path content, JsonNode volume, Chart chart, Path secrets)
      throws IOException {
    if (volume.has("configMap")) {
      JsonNode data = chart.object("ConfigMap", volume.at("/configMap/name").asText()).path("data");
      for (Map.Entry<String, JsonNode> file : data.properties()) {
        Files.writeString(content.resolve(file.getKey()), file.getValue().asText());
      }
    } else if (volume.has("secret")) {
      Path secret = secrets.resolve(volume.at("/secret/secretName").asText());
      JsonNode items = volume.at("/secret/items");
      for (JsonNode item : items) {
        Files.copy(
            secret.resolve(item.path("key").asText()), content.resolve(item.path("path").asText()));
      }
      for (Path key : items.isEmpty() ? Disk.list(secret) : List.<Path>of()) {
        Files.copy(key, content.resolve(key.getFileName()));
      }
    }
  }

  /** This machine's system, and the product where the Dockerfile puts it. */
  private static Path image(Path root) throws IOException {
    for (String folder : List.of("host", "etc", "opt/joulebook/bin", "opt/joulebook/flink")) {
      Files.createDirectories(root.resolve(folder));
    }
    for (String folder : List.of("bin", "dev", "lib", "lib64", "proc", "sys", "usr")) {
      Files.createSymbolicLink(root.resolve(folder), Path.of("/host", folder));
    }
    for (Path entry : Disk.list(Path.of("/etc"))) {
      if (!entry.endsWith("hosts") && !entry.endsWith("joulebook")) {
        Files.createSymbolicLink(Path.of(root + entry.toString()), Path.of("/host" + entry));
      }
    }
    Files.writeString(
        root.resolve("etc/hosts"),
        "127.0.0.1 localhost %s\n127.0.0.2 joulebook.team.svc\n"
            .formatted(Files.readString(Path.of("/proc/sys/kernel/hostname")).strip()));
    Path launcher =
        Files.copy(Chart.ROOT.resolve("cli/src/dist/joulebook"), Path.of(root + LAUNCHER));
    Files.setPosixFilePermissions(launcher, PosixFilePermissions.fromString("rwxr-xr-x"));
    Files.createSymbolicLink(
        root.resolve("opt/joulebook/flink/joulebook-job.jar"),
        Path.of("/host" + Chart.ROOT.resolve("stream-jobs/target/joulebook-job.jar")));
    return root;
  }
}
