package dev.joulebook.system;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.joulebook.server.cluster.TestBroker;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * An S3 store on loopback with the bucket {@code lake}, which this JVM's AWS settings name while it
 * is open.
 */
final class SeaweedFs implements AutoCloseable {
  static final String SECRET = "not-to-be-shown";

  private final Path folder;
  private final Programs programs;
  private final Map<String, Integer> ports = new TreeMap<>();
  private final Map<String, String> properties;
  private Process process;

  SeaweedFs(Path folder) throws Exception {
    this.folder = Files.createDirectories(folder);
    programs = new Programs(folder);
    for (String part : List.of("master", "volume", "filer", "s3")) {
      ports.put(part + ".port", TestBroker.freePort());
      ports.put(part + ".port.grpc", TestBroker.freePort());
    }
    ports.put("s3.port.iceberg", TestBroker.freePort());
    Files.writeString(
        folder.resolve("s3.json"),
        Events.json(
            "'identities':[{'name':'test','credentials':[{'accessKey':'test','secretKey':'%s'}],'actions':['Admin','Read','Write','List']}]"
                .formatted(SECRET)));
    properties =
        Map.of(
            "aws.endpointUrlS3",
            endpoint(),
            "aws.region",
            "us-east-1",
            "aws.accessKeyId",
            "test",
            "aws.secretAccessKey",
            SECRET,
            "XDG_CACHE_HOME",
            cache().toString(),
            "XDG_STATE_HOME",
            folder.resolve("state").toString());
    properties.forEach(System::setProperty);
    try {
      start();
      shell("s3.bucket.create -name lake");
    } catch (Exception | AssertionError failure) {
      close();
      throw failure;
    }
  }

  void shell(String command) throws Exception {
    Process shell =
        programs.start(
            "shell",
            List.of(
                "weed",
                "shell",
                "-master=127.0.0.1:%d.%d"
                    .formatted(ports.get("master.port"), ports.get("master.port.grpc"))));
    try (OutputStream commands = shell.getOutputStream()) {
      commands.write((command + "\n").getBytes(UTF_8));
    }
    assertThat(shell.waitFor()).isZero();
  }

  String icebergCatalog() {
    return "http://127.0.0.1:" + ports.get("s3.port.iceberg");
  }

  String endpoint() {
    return "http://127.0.0.1:" + ports.get("s3.port");
  }

  /** That of commands in this JVM. */
  Path cache() {
    return folder.resolve("cache");
  }

  /** The same settings, for another process. */
  Map<String, String> environment() {
    return Map.of(
        "AWS_ENDPOINT_URL_S3", endpoint(),
        "AWS_REGION", "us-east-1",
        "AWS_ACCESS_KEY_ID", "test",
        "AWS_SECRET_ACCESS_KEY", SECRET,
        "AWS_EC2_METADATA_DISABLED", "true");
  }

  void killAndRestart() throws Exception {
    Programs.kill(process);
    start();
  }

  private void start() throws Exception {
    List<String> command =
        new ArrayList<>(
            List.of(
                "weed",
                "server",
                "-dir=" + folder,
                "-ip=127.0.0.1",
                "-ip.bind=127.0.0.1",
                "-master.telemetry=false",
                "-filer",
                "-s3",
                "-s3.config=" + folder.resolve("s3.json"),
                "-master.volumeSizeLimitMB=64",
                "-volume.max=100"));
    ports.forEach((name, port) -> command.add("-" + name + "=" + port));
    process = programs.start("weed", command);
    Await.until(() -> Await.get(ports.get("s3.port"), "/status"));
  }

  @Override
  public void close() {
    properties.keySet().forEach(System::clearProperty);
    programs.close();
  }
}
