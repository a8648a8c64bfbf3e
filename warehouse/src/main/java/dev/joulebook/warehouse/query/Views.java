package dev.joulebook.warehouse.query;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.joulebook.model.Json;
import dev.joulebook.model.contract.ContractKey;
import dev.joulebook.model.contract.Params;
import dev.joulebook.model.contract.ValueKind;
import dev.joulebook.model.event.Boundary;
import dev.joulebook.model.event.Call;
import dev.joulebook.model.event.EventLimits;
import dev.joulebook.model.event.PowerSample;
import dev.joulebook.model.event.Request;
import dev.joulebook.model.result.BoundaryNames;
import dev.joulebook.model.result.HourFailure;
import dev.joulebook.model.result.OperatingPoint;
import dev.joulebook.model.rules.ShippedRules;
import dev.joulebook.model.table.Column;
import dev.joulebook.model.table.Table;
import dev.joulebook.warehouse.Warehouse;
import dev.joulebook.warehouse.storage.Catalog;
import dev.joulebook.warehouse.storage.SetAsideFile;
import dev.joulebook.warehouse.storage.TableFile;
import dev.joulebook.warehouse.traffic.CallFiles;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The SQL that turns a catalog's files into the public views. */
public final class Views {
  public static final String FILE = "views.sql";

  /** Each may use what those before it define. A blank line ends a statement. */
  private static final List<String> SOURCES =
      List.of(
          "query/views.sql",
          "query/published.sql",
          "billing/terms.sql",
          "billing/fleet.sql",
          "billing/ledger.sql",
          "billing/billing.sql",
          "billing/statements.sql",
          "traffic/hardware.sql",
          "traffic/services.sql",
          "traffic/tenants.sql",
          "traffic/benchmarking.sql",
          "decisions/curves.sql",
          "decisions/choosing.sql",
          "query/requests.sql",
          "query/progress.sql",
          "decisions/judging.sql",
          "decisions/explaining.sql",
          "decisions/winners.sql",
          "decisions/rules.sql",
          "decisions/checking.sql",
          "decisions/statistics.sql",
          "decisions/history.sql",
          "decisions/comparing.sql",
          "decisions/contests.sql",
          "decisions/gate.sql",
          "decisions/scorecard.sql",
          "decisions/offers.sql",
          "decisions/planning.sql",
          "query/dashboards.sql");

  /** Its rows are in the catalog, and in no table. */
  private static final String SET_ASIDE_HOURS = "_set_aside_hours";

  /** Likewise. */
  private static final String SET_ASIDE_FILES = "_set_aside_files";

  private static final Pattern NAME =
      Pattern.compile("CREATE OR REPLACE TEMP (?:VIEW|MACRO) (\\w+)");
  private static final Pattern BY_BOUNDARY = Pattern.compile("\\$\\{by_boundary ([^}]+)}");
  private static final Pattern CATALOG_WORDS =
      Pattern.compile(
          "(?i)\\b(show|pragma|information_schema|duckdb_\\w+|pg_\\w+|sqlite_\\w+|query\\w*)\\b");

  /** These run SQL that is put together from text, and so may reach any view. */
  private static final Pattern DYNAMIC_SQL = Pattern.compile("(?i)\\bquery\\w*\\b");

  private static final Pattern NOT_WORD = Pattern.compile("\\W+");
  private static final String HOSTING = "_hosting";
  private static final String HOSTING_BEFORE_LEDGER = resource("billing/before-ledger.sql");
  private static final Map<String, String> DEFINED = define();
  private static final Map<String, Set<String>> REACH = reachOfEach();

  private Views() {}

  /**
   * For a stock DuckDB started in the warehouse. It finds the files in the catalog, so no commit
   * changes it, and by relative paths, so the folder may move.
   */
  public static String script() {
    List<String> statements = new ArrayList<>(List.of(resource("query/catalog.sql")));
    for (Table table : Table.values()) {
      statements.add(
          "SET VARIABLE %1$s = _files_in(%2$s);\n"
                  .formatted(name(table), Sql.literal(Table.ROOT + "/" + table.folder() + "/"))
              + view(
                  name(table),
                  "FROM query(%s || if(getvariable('%s') IS NULL, '', %s))"
                      .formatted(
                          Sql.literal(Sql.scan(table, List.of(), false)),
                          name(table),
                          Sql.literal(
                              Sql.unionWith("getvariable('" + name(table) + "')", false)))));
    }
    statements.addAll(DEFINED.values());
    return "-- Written by Joulebook, format %d; edits are lost. In this folder, run: duckdb -init %s\n\n"
            .formatted(Catalog.FORMAT, FILE)
        + String.join("\n", statements);
  }

  /**
   * Only the views that a query can reach, by name and in order: binding one reads the footer of
   * each of its files.
   */
  public static Map<String, String> neededBy(
      String query, Catalog catalog, Function<List<TableFile>, List<String>> fetch) {
    return neededOver(
        query, catalog, table -> Sql.scan(table, fetch.apply(catalog.files(table)), false));
  }

  /** The same, where {@code rows} gives the query of a table's stored rows. */
  static Map<String, String> neededOver(
      String query, Catalog catalog, Function<Table, String> rows) {
    Predicate<String> read =
        DYNAMIC_SQL.matcher(query).find() ? name -> true : reachedBy(query)::contains;
    // A list of the views needs them all, but none of their files.
    return statements(
        CATALOG_WORDS.matcher(query).find() ? name -> true : read,
        catalog,
        table -> read.test(name(table)) ? rows.apply(table) : Sql.scan(table, List.of(), false));
  }

  /** Whether a view's own statement depends on the catalog. That of any other never changes. */
  public static boolean followsCatalog(String name) {
    return !DEFINED.containsKey(name) || name.equals(HOSTING);
  }

  /** The views and macros that a query names, and all that those rest on. */
  public static Set<String> reachedBy(String query) {
    return reach(query, REACH);
  }

  private static Set<String> reach(String sql, Map<String, Set<String>> known) {
    Set<String> reached = new HashSet<>();
    for (String word : NOT_WORD.split(sql.toLowerCase(Locale.ROOT), -1)) {
      reached.addAll(known.getOrDefault(word, Set.of()));
    }
    return reached;
  }

  private static Map<String, Set<String>> reachOfEach() {
    Map<String, Set<String>> known = new HashMap<>();
    Arrays.stream(Table.values()).map(Views::name).forEach(name -> known.put(name, Set.of(name)));
    Stream.of(SET_ASIDE_HOURS, SET_ASIDE_FILES).forEach(name -> known.put(name, Set.of(name)));
    DEFINED.forEach(
        (name, sql) -> {
          String either = name.equals(HOSTING) ? sql + HOSTING_BEFORE_LEDGER : sql;
          Set<String> reached = reach(either.replaceAll("--.*", ""), known);
          reached.add(name);
          known.put(name, reached);
        });
    return known;
  }

  /** The view of a table's rows as they are stored. */
  public static String name(Table table) {
    return "_" + table.folder();
  }

  public static List<String> publicNames() {
    return DEFINED.entrySet().stream()
        .filter(each -> each.getValue().contains("TEMP VIEW " + each.getKey()))
        .map(Map.Entry::getKey)
        .filter(name -> !name.startsWith("_"))
        .toList();
  }

  private static Map<String, String> statements(
      Predicate<String> wanted, Catalog catalog, Function<Table, String> rows) {
    Map<String, String> statements = new LinkedHashMap<>();
    for (Table table : Table.values()) {
      if (wanted.test(name(table))) {
        String scan =
            catalog.setAsideFiles().stream()
                .filter(aside -> aside.file().isIn(table) && catalog.files().contains(aside.file()))
                .findFirst()
                .map(aside -> failing(table, aside.cause()))
                .orElseGet(() -> rows.apply(table));
        statements.put(name(table), view(name(table), scan));
      }
    }
    if (wanted.test(SET_ASIDE_HOURS)) {
      statements.put(
          SET_ASIDE_HOURS,
          view(SET_ASIDE_HOURS, Sql.rows(HourFailure.class, catalog.setAsideHours())));
    }
    if (wanted.test(SET_ASIDE_FILES)) {
      statements.put(
          SET_ASIDE_FILES,
          view(SET_ASIDE_FILES, Sql.rows(SetAsideFile.class, catalog.setAsideFiles())));
    }
    statements.putAll(DEFINED);
    if (catalog.lacksLedger()
        && catalog.files(Table.HOLDS).isEmpty()
        && catalog.files(Table.HOSTS).isEmpty()) {
      statements.put(HOSTING, HOSTING_BEFORE_LEDGER);
    }
    statements.keySet().removeIf(wanted.negate());
    return statements;
  }

  /** It can be bound, unlike a damaged file, and so fails only the queries that really read it. */
  private static String failing(Table table, String cause) {
    String error = "error(" + Sql.literal(cause) + ")";
    return table.columns().stream()
        .map(column -> "%s::%s AS \"%s\"".formatted(error, Sql.type(column), column.name()))
        .collect(joining(", ", "SELECT ", " WHERE " + error));
  }

  private static String view(String name, String query) {
    return "CREATE OR REPLACE TEMP VIEW " + name + " AS\n" + query + ";\n";
  }

  private static Map<String, String> define() {
    String text =
        Stream.concat(Stream.of(EventViews.all()), SOURCES.stream().map(Views::resource))
            .filter(source -> !source.isBlank())
            .collect(joining("\n"));
    text =
        Reason.expand(text)
            .replace("${contract_types}", Sql.literal(contractTypes()))
            // One literal is planned much faster than a list of them.
            .replace(
                "${taken_names}",
                "split(%s, ' ')".formatted(Sql.literal(String.join(" ", Params.takenNames()))))
            .replace("${contract_columns}", contractColumns())
            .replace("${latency_columns}", latencyColumns())
            .replace("${inside_wall}", Sql.list(Boundary.insideWall()))
            .replace("${metered_boundaries}", Sql.list(BoundaryNames.METERED))
            .replace("${request_instants}", EventViews.instants(Request.class))
            .replace("${power_instants}", EventViews.instants(PowerSample.class))
            .replace("${call_instants}", EventViews.instants(Call.class))
            .replace("${standing_calls}", CallFiles.STANDING)
            .replace("${idle_point_columns}", idlePointColumns())
            .replace("${largest}", Long.toString(EventLimits.LARGEST))
            .replace("${rule_sets}", ruleSets())
            .replaceAll("\\$\\{instant (\\S+)}", EventViews.instant("$1"));
    text = SpreadColumns.expand(text);
    text = BY_BOUNDARY.matcher(text).replaceAll(term -> byBoundary(term.group(1)));
    Map<String, String> views = new LinkedHashMap<>();
    for (String statement : text.split("(?<=;\n)\n")) {
      Matcher name = NAME.matcher(statement);
      if (!name.find()) {
        throw new IllegalStateException("not a view: " + statement);
      }
      views.put(name.group(1), statement);
    }
    return views;
  }

  private static String resource(String name) {
    try (InputStream resource = requireNonNull(Warehouse.class.getResourceAsStream(name))) {
      return new String(resource.readAllBytes(), UTF_8);
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }

  private static String contractTypes() {
    Map<String, String> types = new LinkedHashMap<>();
    for (ContractKey key : ContractKey.values()) {
      types.put(
          key.label(),
          switch (key.kind()) {
            case TEXT, CURRENCY -> "VARCHAR";
            case LIST -> "VARCHAR[]";
            case MAP -> "MAP(VARCHAR, VARCHAR)";
            case COUNT -> "INTEGER";
            case INTEGER, TIME -> "BIGINT";
            case NUMBER, POSITIVE, AMOUNT, FRACTION, FACTOR -> "DOUBLE";
            case TRUTH -> "BOOLEAN";
          });
    }
    return Json.write(types);
  }

  private static String contractColumns() {
    StringJoiner columns = new StringJoiner(",\n  ");
    for (ContractKey key : ContractKey.values()) {
      String value = "terms.\"" + key.label() + "\"";
      if (key == ContractKey.CURVE) {
        value = "curve";
      } else if (key.kind() == ValueKind.TIME) {
        value = "make_timestamptz(" + value + " // 1000)";
      } else if (key.fallback() != null) {
        value = "coalesce(" + value + ", " + Sql.literal(key.fallback().toString()) + ")";
      }
      columns.add(value + " AS \"" + key.label() + "\"");
    }
    return columns.toString();
  }

  private static String latencyColumns() {
    return Column.of(OperatingPoint.class).stream()
        .flatMap(
            latency ->
                latency.children().stream()
                    .map(
                        each ->
                            "point.%1$s.%2$s AS %1$s_%2$s".formatted(latency.name(), each.name())))
        .collect(joining(",\n  "));
  }

  /** The counts and rates of an operating point, which are 0 for an hour that has none. */
  private static String idlePointColumns() {
    return Column.of(OperatingPoint.class).stream()
        .filter(column -> column.children().isEmpty() && column.kind() != Column.Kind.TIME)
        .map(Column::name)
        .filter(name -> !name.equals("duration_s"))
        .map(
            name ->
                (Set.of("meets_slo", "tokens_per_s_per_user").contains(name)
                        ? "point.%1$s"
                        : "if(point IS NULL, 0, point.%1$s) AS %1$s")
                    .formatted(name))
        .collect(joining(",\n  "));
  }

  /**
   * A list with the term for each metered boundary, in which {@code @} is its name and {@code #}
   * its place.
   */
  private static String byBoundary(String term) {
    return BoundaryNames.METERED.stream()
        .map(
            name ->
                term.replace("@", Sql.literal(name))
                    .replace("#", Integer.toString(BoundaryNames.METERED.indexOf(name) + 1)))
        .collect(joining(",\n    ", "[", "]"));
  }

  private static String ruleSets() {
    return ShippedRules.NAMES.stream()
        .map(
            name ->
                "("
                    + Sql.literal(ShippedRules.json(name).replaceAll("\\s*\n\\s*", " ").strip())
                    + ")")
        .collect(joining(",\n  "));
  }
}
