package dev.joulebook.system;

import static org.assertj.core.api.Assertions.assertThat;

import dev.joulebook.model.table.Table;
import dev.joulebook.warehouse.Warehouse;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A damaged file of traffic harms only the hours of its own services. */
@Tag("system")
class DamagedTrafficTest {
  private static final String HOURS =
      "SELECT service, attempts, wh_per_successful_task IS NOT NULL, list_contains(flags, 'SET_ASIDE') FROM service_points ORDER BY service, hour";

  /** One in a minute that the first import has, one five hours later, and another service's. */
  private static final List<String> LATER =
      List.of(
          ServiceTest.call("chat", "late", 21, 22, 100, 0.1, ""),
          ServiceTest.call("chat", "evening", 18_000, 18_010, 100, 0.1, ""),
          ServiceTest.call("search", "1", 21, 22, 100, 0.1, ""));

  private static Stream<Path> files(Product product, Table table) {
    Warehouse warehouse = new Warehouse(product.warehouse);
    return warehouse.catalog().files(table).stream().map(warehouse::path);
  }

  @Test
  void otherServicesAndHoursGoOnUntilTheCallsAreImportedAgain(@TempDir Path folder)
      throws IOException {
    Product product = new Product(folder);
    Path first = product.write("first.jsonl", ServiceTest.workedExample());
    product.run("import", first);
    Path file = files(product, Table.CALLS).findFirst().orElseThrow();
    Files.write(file, Arrays.copyOf(Files.readAllBytes(file), 100));

    Product.Outcome later = product.run("import", product.write("later.jsonl", LATER));

    assertThat(later.err()).contains("service chat", file.getFileName().toString());
    List<String> heldUp =
        List.of("chat,60,false,true", "chat,1,false,false", "search,1,false,false");
    assertThat(product.sql(HOURS)).isEqualTo(heldUp);
    assertThat(product.sql("SELECT service, (last_hour - hour)::VARCHAR FROM set_aside"))
        .containsExactly("chat,02:00:00");
    for (String query :
        List.of("SELECT count(*) FROM calls", "FROM calls WHERE service = 'chat'")) {
      assertThat(product.attempt("sql", query).err()).contains(file.getFileName().toString());
    }
    assertThat(product.run("service").out()).contains("search", "SET_ASIDE in 1 hour of chat");
    String month = product.sql("SELECT strftime(min(hour), '%Y-%m') FROM service_points").get(0);
    assertThat(product.attempt("fleet", "--close", month).err())
        .contains("a damaged file may hold calls of service chat");

    // Moving the file away does not bring its calls back.
    assertThat(product.attempt("doctor").out()).contains("its calls are lost");
    assertThat(product.sql(HOURS)).isEqualTo(heldUp);

    product.run("import", first);
    assertThat(product.sql(HOURS))
        .containsExactly("chat,61,true,false", "chat,1,false,false", "search,1,false,false");
    assertThat(product.sql("FROM set_aside")).isEmpty();
  }

  @Test
  void whatWasHeldUpIsSettledOnceTheFilesAreMended(@TempDir Path folder) throws IOException {
    Product product = new Product(folder);
    String tokens = "'input_tokens':7,'output_tokens':9";
    product.run(
        "import",
        product.write(
            "first.jsonl",
            ServiceTest.workedExample(),
            List.of(ServiceTest.span("gateway", null, 10, 70, tokens))));
    List<Path> files =
        Stream.of(Table.SPANS, Table.SERVICES, Table.CALL_SUMS)
            .flatMap(table -> files(product, table))
            .toList();
    for (Path file : files) {
      byte[] bytes = Files.readAllBytes(file);
      Files.write(folder.resolve(file.getFileName()), bytes);
      // The footer stays whole.
      Arrays.fill(bytes, 4, 300, (byte) 0x55);
      Files.write(file, bytes);
    }
    List<String> child = List.of(ServiceTest.span("engine", "gateway", 12, 50, tokens));

    product.run("import", product.write("later.jsonl", LATER, child));

    assertThat(product.sql("SELECT split_part(cause, '/', 2) FROM set_aside"))
        .containsOnly("spans", "services", "call_sums");

    for (Path file : files) {
      Files.write(file, Files.readAllBytes(folder.resolve(file.getFileName())));
    }
    product.run("doctor");
    assertThat(product.sql(HOURS))
        .containsExactly(
            "chat,61,true,false",
            "chat,1,false,false",
            "search,1,false,false",
            "traced,1,false,false");
  }
}
