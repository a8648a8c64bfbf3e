package dev.joulebook.system;

import static org.assertj.core.api.Assertions.assertThat;

import dev.joulebook.cli.Main;
import dev.joulebook.files.Disk;
import dev.joulebook.ingest.kafka.KafkaAccess;
import dev.joulebook.server.cluster.ServeFolder;
import dev.joulebook.warehouse.Warehouse;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Assumptions;

/** Joulebook as a user drives it, in this JVM, on a warehouse of its own. */
final class Product {
  private static final List<String> RESULT_VIEWS =
      List.of("operating_points", "run_energy", "run_meters", "run_costs", "run_flags", "timeline");

  record Outcome(int status, String out, String err) {}

  final Path folder;
  final Path warehouse;

  private final List<Object> target;

  Product(Path folder) throws IOException {
    this(folder, folder.resolve("ware house").toString());
  }

  /** On a warehouse elsewhere, such as on S3. */
  Product(Path folder, String location) throws IOException {
    this.folder = Files.createDirectories(folder);
    warehouse = folder.resolve("ware house");
    target = List.of("--warehouse", location);
  }

  private Product(Product served, String url) {
    folder = served.folder;
    warehouse = served.warehouse;
    target = List.of("--server", url);
  }

  /** The same product, as a client of a serve. */
  Product through(String url) {
    return new Product(this, url);
  }

  /** An empty folder for a warehouse that outlasts one test class. Each test JVM has its own. */
  static Path sharedFolder(String name) throws IOException {
    Path folder =
        Path.of(
            System.getProperty("joulebook.root"),
            "system-tests/target/shared-" + System.getProperty("joulebook.fork", "1"),
            name);
    Disk.deleteTree(folder);
    return folder;
  }

  /** A path among the real files, which live outside the project. */
  static Path realData(String path) {
    Path data = Path.of(System.getProperty("joulebook.root"), "../shared/data").normalize();
    String absent = "the real files are not at " + data;
    assertThat(Files.isDirectory(data) || !"true".equals(System.getenv("CI"))).as(absent).isTrue();
    Assumptions.assumeTrue(Files.isDirectory(data), absent);
    return data.resolve(path);
  }

  @SafeVarargs
  final Path write(String name, List<String>... parts) throws IOException {
    List<String> lines = new ArrayList<>();
    for (List<String> part : parts) {
      lines.addAll(part);
    }
    return Files.write(folder.resolve(name), lines);
  }

  String[] arguments(Object... words) {
    return Stream.concat(Arrays.stream(words), target.stream())
        .map(String::valueOf)
        .toArray(String[]::new);
  }

  Outcome attempt(Object... words) {
    return execute(arguments(words));
  }

  static Outcome execute(String... arguments) {
    StringWriter out = new StringWriter();
    StringWriter err = new StringWriter();
    int status = Main.run(new PrintWriter(out), new PrintWriter(err), arguments);
    return new Outcome(status, out.toString(), err.toString());
  }

  Outcome run(Object... words) {
    Outcome outcome = attempt(words);
    assertThat(outcome.status()).as(outcome.err()).isZero();
    return outcome;
  }

  void copyWarehouse(Path from) throws IOException {
    try (Stream<Path> files = Files.walk(from)) {
      for (Path file : files.toList()) {
        Files.copy(file, warehouse.resolve(from.relativize(file).toString()));
      }
    }
  }

  KafkaAccess served() throws IOException {
    return new ServeFolder(new Warehouse(warehouse)).running().orElseThrow().access();
  }

  void awaitJournalled(int requests) throws Exception {
    Await.until(
        () ->
            assertThat(Disk.list(warehouse.resolve(".journal")))
                .anySatisfy(
                    file -> {
                      // Reading the lock file from this process would release its lock.
                      assertThat(file.toString()).endsWith(".jsonl");
                      assertThat(Files.readAllLines(file)).hasSizeGreaterThan(requests + 1);
                    }));
  }

  /** The rows as CSV lines, without the header. */
  List<String> sql(String query) {
    return run("sql", query, "--format", "csv").out().lines().skip(1).toList();
  }

  double number(String query) {
    assertThat(sql(query)).hasSize(1);
    return Double.parseDouble(sql(query).get(0));
  }

  /** Every figure in the warehouse, to the last digit. */
  List<String> figures() {
    return RESULT_VIEWS.stream()
        .flatMap(view -> sql("FROM " + view + " ORDER BY ALL").stream())
        .toList();
  }
}
