package dev.joulebook.system;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.joulebook.cli.Main;
import dev.joulebook.files.Disk;
import dev.joulebook.server.cluster.TestBroker;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Assumptions;

/** The processes that a test starts. Closing this ends those, and no others. */
final class Programs implements AutoCloseable {
  private static final Path ROOT = Path.of(System.getProperty("joulebook.root"));
  private static final String CLASS_PATH = System.getProperty("java.class.path");

  /** What a Flink cluster does not have, and so must find in the job jar. */
  private static final Pattern NOT_FLINKS =
      Pattern.compile(
          ".*(/target/|joulebook|kafka|parquet|hadoop|zstd|fasterxml|HdrHistogram|duckdb|jspecify).*");

  private final Path folder;
  private final List<Process> started = new ArrayList<>();

  /** For the programs started from now on. */
  final Map<String, String> environment = new HashMap<>();

  private List<String> prefix = List.of();
  private int topCompilerTier = 1;
  private String flinkJars =
      Arrays.stream(CLASS_PATH.split(File.pathSeparator))
          .filter(NOT_FLINKS.asMatchPredicate().negate())
          .collect(joining(File.pathSeparator));

  Programs(Path folder) throws IOException {
    this.folder = folder;
    Files.createDirectories(folder.resolve("home/flink"));
    Files.createSymbolicLink(
        folder.resolve("home/flink/joulebook-job.jar"),
        ROOT.resolve("stream-jobs/target/joulebook-job.jar"));
  }

  static String jdk(String tool) {
    return Path.of(System.getProperty("java.home"), "bin", tool).toString();
  }

  static void kill(Process process) throws InterruptedException {
    process.destroyForcibly().waitFor();
  }

  /** Sends a signal, such as STOP, to a program that this test started. */
  static void signal(Process process, String signal) throws Exception {
    assertThat(
            new ProcessBuilder("sh", "-c", "kill -" + signal + " " + process.pid())
                .start()
                .waitFor())
        .isZero();
  }

  /** For the programs started from now on. */
  void setEnvironment(Map<String, String> variables) {
    environment.putAll(variables);
  }

  /** Flink then runs from its own distribution's jars, rather than from those of this build. */
  void useFlinkDistribution() {
    assertThat(System.getenv("FLINK_LIB"))
        .as("FLINK_LIB, the lib folder of a Flink distribution")
        .isNotNull();
    flinkJars = Path.of(System.getenv("FLINK_LIB"), "*").toString();
  }

  /** Flink then has the jobs' classes from its start, and each job brings an empty jar. */
  void installJobJar() throws IOException {
    Path jar = folder.resolve("home/flink/joulebook-job.jar");
    flinkJars += File.pathSeparator + Files.readSymbolicLink(jar);
    Files.delete(jar);
    new JarOutputStream(Files.newOutputStream(jar), new Manifest()).close();
  }

  /** Each program starts in an empty folder, which is also its cache and its state. */
  Process start(String name, List<String> command) throws IOException {
    Path own = Files.createDirectories(nextFolder());
    ProcessBuilder builder =
        new ProcessBuilder(Stream.concat(prefix.stream(), command.stream()).toList())
            .directory(own.toFile())
            .redirectErrorStream(true)
            .redirectOutput(
                ProcessBuilder.Redirect.appendTo(folder.resolve(name + ".log").toFile()));
    builder.environment().putAll(environment);
    builder.environment().put("XDG_CACHE_HOME", own.resolve("cache").toString());
    builder.environment().put("XDG_STATE_HOME", own.resolve("state").toString());
    Process process = builder.start();
    started.add(process);
    return process;
  }

  /**
   * For the programs started from now on, and no others, that folder is a disk of 32 MiB. Returns
   * the way to it from here.
   */
  Path smallDisk(Path mount) throws Exception {
    Files.createDirectories(mount);
    Process holder =
        start(
            "disk",
            List.of(
                "unshare",
                "-rm",
                "sh",
                "-c",
                "mount -t tmpfs -o size=32m disk \"$0\" && echo mounted && exec sleep 1800",
                mount.toString()));
    Await.until(() -> assertThat(!holder.isAlive() || log("disk").contains("mounted")).isTrue());
    Assumptions.assumeTrue(holder.isAlive(), "this system allows no private mount: " + log("disk"));
    prefix =
        List.of("nsenter", "-t", Long.toString(holder.pid()), "-U", "-m", "--preserve-credentials");
    return Path.of("/proc/" + holder.pid() + "/root" + mount);
  }

  /** Runs a command that must succeed, and returns all that it printed. */
  String output(List<String> command) throws IOException, InterruptedException {
    Files.deleteIfExists(folder.resolve("output.log"));
    int status = start("output", command).waitFor();
    assertThat(status).as("%s printed: %s", command.get(0), log("output")).isZero();
    return log("output");
  }

  /** The programs started from now on share a network that has only loopback. */
  void privateNetwork() throws Exception {
    Process holder =
        start(
            "network",
            List.of(
                "unshare",
                "-rn",
                "sh",
                "-c",
                "ip link set lo up && echo ready && exec sleep 1800"));
    Await.until(() -> assertThat(!holder.isAlive() || log("network").contains("ready")).isTrue());
    Assumptions.assumeFalse(log("network").startsWith("unshare:"), log("network"));
    assertThat(holder.isAlive()).as(log("network")).isTrue();
    prefix =
        List.of("nsenter", "-t", Long.toString(holder.pid()), "-U", "-n", "--preserve-credentials");
  }

  /** A killed JVM leaves its temporary files behind, such as DuckDB's library. */
  void deleteFoldersOfEnded() throws IOException {
    for (int i = 0; i < started.size(); i++) {
      if (!started.get(i).isAlive()) {
        Disk.deleteTree(folder.resolve("program-" + i));
      }
    }
  }

  private Path nextFolder() {
    return folder.resolve("program-" + started.size());
  }

  String log(String name) throws IOException {
    return Files.readString(folder.resolve(name + ".log"));
  }

  /** Where serve's controller stands, for the message of a hang. */
  String controllerStack(Process jvm) {
    try {
      Process dump = new ProcessBuilder(jdk("jstack"), Long.toString(jvm.pid())).start();
      return new String(dump.getInputStream().readAllBytes(), UTF_8)
          .lines()
          .dropWhile(line -> !line.startsWith("\"serve\""))
          .takeWhile(line -> !line.isEmpty())
          .collect(joining("\n", "", "\n"));
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }

  /** The end of every log, for the message of a failure. */
  String logTails() {
    try (Stream<Path> files = Files.list(folder)) {
      StringBuilder tails = new StringBuilder();
      for (Path log : files.filter(file -> file.toString().endsWith(".log")).toList()) {
        List<String> lines =
            Files.readAllLines(log).stream()
                .filter(line -> !line.startsWith("\t") && !line.contains("Name collision"))
                .toList();
        tails
            .append(log.getFileName())
            .append(":\n")
            .append(String.join("\n", lines.subList(Math.max(0, lines.size() - 40), lines.size())))
            .append('\n');
      }
      return tails.toString();
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }

  Process joulebook(Product product, Object... words) throws IOException {
    return java(
        String.valueOf(words[0]), CLASS_PATH, Main.class.getName(), product.arguments(words));
  }

  Process simulator(int port) throws IOException {
    return java("simulate", CLASS_PATH, Main.class.getName(), "simulate", "--port=" + port);
  }

  Process broker(int port) throws IOException {
    return java(
        "broker",
        CLASS_PATH,
        TestBroker.class.getName(),
        folder.resolve("broker").toString(),
        Integer.toString(port));
  }

  /** A JobManager on loopback; returns its REST port. */
  int jobManager() throws IOException {
    return jobManager(2);
  }

  int jobManager(int slotsOfATaskManager) throws IOException {
    int rest = TestBroker.freePort();
    // Flink's least by default, or what the manual asks for.
    String network = Math.max(64, 16 * slotsOfATaskManager + 32) + "m";
    List<String> settings = new ArrayList<>();
    Stream.of(
            "rest.bind-address",
            "rest.address",
            "jobmanager.bind-host",
            "jobmanager.rpc.address",
            "taskmanager.bind-host",
            "taskmanager.host")
        .forEach(key -> settings.add(key + ": 127.0.0.1"));
    Stream.of(
            "task.heap.size: 512m",
            "task.off-heap.size: 64m",
            "framework.heap.size: 128m",
            "framework.off-heap.size: 128m",
            "network.min: " + network,
            "network.max: " + network,
            "managed.size: " + Math.max(16, 8 * slotsOfATaskManager) + "m",
            "jvm-metaspace.size: 256m",
            "jvm-overhead.min: 192m",
            "jvm-overhead.max: 192m")
        .forEach(size -> settings.add("taskmanager.memory." + size));
    settings.addAll(
        List.of(
            "rest.port: " + rest,
            "jobmanager.rpc.port: " + TestBroker.freePort(),
            "taskmanager.numberOfTaskSlots: " + slotsOfATaskManager,
            "taskmanager.cpu.cores: 1",
            "jobmanager.memory.process.size: 1g",
            "blob.service.cleanup.interval: 10",
            "heartbeat.interval: 1 s"));
    Files.write(folder.resolve("config.yaml"), settings);
    flink("jobmanager", "org.apache.flink.runtime.entrypoint.StandaloneSessionClusterEntrypoint");
    return rest;
  }

  Process taskManager() throws IOException {
    return flink("taskmanager", "org.apache.flink.runtime.taskexecutor.TaskManagerRunner");
  }

  /** Pinned to one core, with both of the JVM's compilers, as in a real cluster. */
  Process taskManagerOn(int core) throws IOException {
    prefix = List.of("taskset", "-c", Integer.toString(core));
    topCompilerTier = 4;
    try {
      return taskManager();
    } finally {
      prefix = List.of();
      topCompilerTier = 1;
    }
  }

  private Process flink(String name, String main) throws IOException {
    return java(name, flinkJars, main, "--configDir", folder.toString());
  }

  private Process java(String name, String classPath, String main, String... arguments)
      throws IOException {
    List<String> command =
        new ArrayList<>(
            List.of(
                jdk("java"),
                "-XX:TieredStopAtLevel=" + topCompilerTier,
                "-XX:+UseSerialGC",
                "-Xmx1g",
                "--add-opens=java.base/java.util=ALL-UNNAMED",
                "-Dorg.slf4j.simpleLogger.defaultLogLevel=warn",
                "-Djava.io.tmpdir=" + nextFolder(),
                "-Djoulebook.home=" + folder.resolve("home"),
                "-cp",
                classPath,
                main));
    command.addAll(List.of(arguments));
    return start(name, command);
  }

  @Override
  public void close() {
    // Waiting for one that ended long ago would wait for whatever has its id now.
    started.stream()
        .filter(Process::isAlive)
        .forEach(process -> process.destroyForcibly().onExit().join());
  }
}
