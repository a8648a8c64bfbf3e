package dev.joulebook.warehouse;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import java.sql.SQLException;
import java.time.Duration;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * The views of a database that many clients share. Each query brings up to date only what it can
 * reach, so the event files that come every second cost a query of results nothing. Not
 * thread-safe.
 */
final class SharedViews {
  /** Small, dear to compute and read by many panels: held as tables until their files change. */
  private static final Set<String> KEPT =
      Set.of(
          "runs",
          "operating_points",
          "run_energy",
          "run_costs",
          "run_flags",
          "_headlines",
          "curves",
          "fleet_bill",
          "_run_spans",
          "_curve_points",
          "_history",
          "_fleet_days");

  /** Hardware that is held goes on costing while no file changes. */
  private static final Duration CLOCK_STEP = Duration.ofMinutes(1);

  private static final Pattern HEAD = Pattern.compile("CREATE OR REPLACE TEMP (VIEW|MACRO) (\\w+)");

  /** Runs a statement that gives no rows. */
  @FunctionalInterface
  interface Executor {
    void execute(String sql) throws SQLException;
  }

  private final Warehouse warehouse;
  private final Map<String, String> definitions = new LinkedHashMap<>();
  private final Map<String, Set<String>> inputsOfKept = new HashMap<>();
  private final Set<String> readingTheClock = new HashSet<>();

  /** When each was computed, for those whose files have not changed since. */
  private final Map<String, Long> current = new HashMap<>();

  private final Set<String> names;

  /** Creates every view, over no files, so that tools can list them all. */
  SharedViews(Warehouse warehouse, Executor database) throws SQLException {
    this.warehouse = warehouse;
    definitions.putAll(reachedBy("SHOW TABLES", Catalog.EMPTY));
    names = Set.copyOf(definitions.keySet());
    for (Map.Entry<String, String> view : definitions.entrySet()) {
      database.execute(shared(view.getValue()));
      if (KEPT.contains(view.getKey())) {
        Map<String, String> inputs = reachedBy(view.getKey(), Catalog.EMPTY);
        inputsOfKept.put(view.getKey(), inputs.keySet());
        if (inputs.values().stream().anyMatch(sql -> sql.contains("now()"))) {
          readingTheClock.add(view.getKey());
        }
      }
    }
  }

  /** Of views and macros. Any thread may ask. */
  Set<String> names() {
    return names;
  }

  void refresh(String query, Executor database) throws SQLException {
    current
        .entrySet()
        .removeIf(
            kept ->
                readingTheClock.contains(kept.getKey())
                    && System.nanoTime() - kept.getValue() > CLOCK_STEP.toNanos());
    String named =
        Arrays.stream(query.toLowerCase(Locale.ROOT).split("\\W+"))
            .filter(names::contains)
            .distinct()
            .collect(joining(" "));
    for (Map.Entry<String, String> view : reachedBy(named, warehouse.catalog()).entrySet()) {
      String name = view.getKey();
      if (!view.getValue().equals(definitions.get(name))) {
        current.keySet().removeIf(kept -> requireNonNull(inputsOfKept.get(kept)).contains(name));
        database.execute(shared(view.getValue()));
        definitions.put(name, view.getValue());
      } else if (KEPT.contains(name) && !current.containsKey(name)) {
        String table = "main._kept_" + name;
        database.execute(
            HEAD.matcher(view.getValue()).replaceFirst("CREATE OR REPLACE TABLE " + table));
        database.execute("CREATE OR REPLACE VIEW %s AS FROM %s".formatted(qualified(name), table));
        current.put(name, System.nanoTime());
      }
    }
  }

  private Map<String, String> reachedBy(String query, Catalog catalog) {
    Map<String, String> statements = new LinkedHashMap<>();
    for (String statement :
        Views.neededBy(query, catalog, file -> warehouse.path(file).toString())) {
      statements.put(
          HEAD.matcher(statement).results().findFirst().orElseThrow().group(2), statement);
    }
    return statements;
  }

  /** Temporary views would belong to one connection. */
  private static String shared(String statement) {
    return HEAD.matcher(statement)
        .replaceFirst(
            head -> "CREATE OR REPLACE " + head.group(1) + " " + qualified(head.group(2)));
  }

  /** PostgreSQL's tools look in the schema public, and so see no internal view. */
  private static String qualified(String name) {
    return (name.startsWith("_") ? "main." : "public.") + name;
  }
}
