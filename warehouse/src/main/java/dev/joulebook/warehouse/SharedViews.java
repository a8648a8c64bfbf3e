package dev.joulebook.warehouse;

import static java.util.Objects.requireNonNull;

import java.sql.SQLException;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The views of a database that many clients share. Each query brings up to date only what it can
 * reach, so the event files that come every second cost a query of results nothing. Not
 * thread-safe.
 */
final class SharedViews {
  /** Small, dear to compute and read by many panels: held as tables until their files change. */
  static final Set<String> KEPT =
      Set.of(
          "runs",
          "operating_points",
          "run_energy",
          "run_costs",
          "run_flags",
          "_headlines",
          "curves",
          "_run_spans",
          "_curve_points",
          "_history",
          "_fleet_days");

  /** Hardware that is held goes on costing while no file changes. */
  private static final Duration CLOCK_STEP = Duration.ofMinutes(1);

  /** Soon enough for the next computation to be ready before the last one runs out. */
  private static final Duration CLOCK_AHEAD = Duration.ofSeconds(50);

  /** A view that nobody has read for this long is no longer computed ahead. */
  private static final Duration INTEREST = Duration.ofDays(1);

  private static final String AHEAD_TABLE = "main._ahead";
  private static final Pattern HEAD = Pattern.compile("CREATE OR REPLACE TEMP (VIEW|MACRO) (\\w+)");

  /** Runs a statement that gives no rows. */
  @FunctionalInterface
  interface Executor {
    void execute(String sql) throws SQLException;
  }

  private record Ahead(String name, long startedAt) {}

  private final Warehouse warehouse;
  private final Map<String, String> definitions = new LinkedHashMap<>();
  private final Set<String> readingTheClock = new HashSet<>();

  /** When each was computed, for those whose files have not changed since. */
  private final Map<String, Long> current = new HashMap<>();

  private final Map<String, Long> readAt = new HashMap<>();
  private final Set<String> names;

  /** The view that is being computed ahead, unless its files have changed since that began. */
  private @Nullable Ahead ahead;

  /** Creates every view, over no files, so that tools can list them all. */
  SharedViews(Warehouse warehouse, Executor database) throws SQLException {
    this.warehouse = warehouse;
    definitions.putAll(Views.neededBy("SHOW TABLES", Catalog.EMPTY, TableFile::path));
    names = Set.copyOf(definitions.keySet());
    for (String statement : definitions.values()) {
      database.execute(shared(statement));
    }
    KEPT.stream()
        .filter(
            name ->
                Views.reachedBy(name).stream()
                    .anyMatch(input -> definition(input).contains("now()")))
        .forEach(readingTheClock::add);
  }

  /** Of views and macros. Any thread may ask. */
  Set<String> names() {
    return names;
  }

  void refresh(String query, Executor database) throws SQLException {
    for (String name : redefine(Views.reachedBy(query), database)) {
      long now = System.nanoTime();
      readAt.put(name, now);
      if (isStale(name, CLOCK_STEP)) {
        database.execute(computing(name, "main._kept_" + name));
        keep(name, now, database);
      }
    }
  }

  /** Whether a query would do better to wait for the view that is being computed ahead. */
  boolean isComing(String query) {
    return ahead != null
        && isStale(ahead.name(), CLOCK_STEP)
        && Views.reachedBy(query).contains(ahead.name());
  }

  /**
   * The statement that computes the next view which readers will want, if one is due. It may run
   * beside other calls; {@link #endAhead} must follow it.
   */
  Optional<String> beginAhead(Executor database) throws SQLException {
    long now = System.nanoTime();
    readAt.values().removeIf(then -> now - then > INTEREST.toNanos());
    if (readAt.isEmpty()) {
      return Optional.empty();
    }
    Optional<String> due =
        redefine(Views.reachedBy(String.join(" ", readAt.keySet())), database).stream()
            .filter(name -> isStale(name, CLOCK_AHEAD))
            .findFirst();
    ahead = due.map(name -> new Ahead(name, now)).orElse(null);
    return due.map(name -> computing(name, AHEAD_TABLE));
  }

  void endAhead(Executor database) throws SQLException {
    Ahead done = ahead;
    ahead = null;
    if (done != null) {
      current.remove(done.name());
      database.execute(
          "DROP TABLE IF EXISTS main._kept_%1$s; ALTER TABLE %2$s RENAME TO _kept_%1$s"
              .formatted(done.name(), AHEAD_TABLE));
      keep(done.name(), done.startedAt(), database);
    }
  }

  /**
   * Nothing more is computed ahead until it is read again; that reader meets the failure, and is
   * told.
   */
  void abandonAhead() {
    ahead = null;
    readAt.clear();
  }

  /**
   * Points these views at the present files, and returns the kept ones among them, each after its
   * inputs.
   */
  private List<String> redefine(Set<String> reached, Executor database) throws SQLException {
    Map<String, String> statements =
        Views.neededBy(
            String.join(" ", reached),
            warehouse.catalog(),
            file -> warehouse.path(file).toString());
    for (Map.Entry<String, String> view : statements.entrySet()) {
      String name = view.getKey();
      if (!view.getValue().equals(definition(name))) {
        current.keySet().removeIf(kept -> Views.reachedBy(kept).contains(name));
        if (ahead != null && Views.reachedBy(ahead.name()).contains(name)) {
          ahead = null;
        }
        database.execute(shared(view.getValue()));
        definitions.put(name, view.getValue());
      }
    }
    return statements.keySet().stream().filter(KEPT::contains).toList();
  }

  private boolean isStale(String name, Duration byTheClock) {
    Long computedAt = current.get(name);
    return computedAt == null
        || (readingTheClock.contains(name)
            && System.nanoTime() - computedAt > byTheClock.toNanos());
  }

  private String computing(String name, String table) {
    return HEAD.matcher(definition(name)).replaceFirst("CREATE OR REPLACE TABLE " + table);
  }

  private void keep(String name, long computedAt, Executor database) throws SQLException {
    database.execute(
        "CREATE OR REPLACE VIEW %s AS FROM main._kept_%s".formatted(qualified(name), name));
    current.put(name, computedAt);
  }

  private String definition(String name) {
    return requireNonNull(definitions.get(name));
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
