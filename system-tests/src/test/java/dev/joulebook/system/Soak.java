package dev.joulebook.system;

import static org.assertj.core.api.Assertions.assertThat;

import dev.joulebook.storage.StorageException;
import dev.joulebook.system.SoakCluster.Part;
import dev.joulebook.warehouse.Database;
import dev.joulebook.warehouse.Warehouse;
import dev.joulebook.warehouse.query.Views;
import dev.joulebook.warehouse.storage.CatalogFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.YearMonth;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.concurrent.FutureTask;
import java.util.function.BooleanSupplier;
import java.util.regex.Pattern;

/**
 * Kills the parts of a pipeline while it works, and then compares every view with that of an
 * undisturbed import. The seed fixes the events and the order of the work, but not their timing.
 */
public final class Soak {
  private static final long SEED = Long.getLong("seed", 1);
  private static final Duration LENGTH =
      Duration.ofSeconds(Math.round(60 * Double.parseDouble(System.getProperty("minutes", "10"))));
  private static final int MOST_KILLS = Integer.getInteger("kills", 200);
  private static final boolean EMBEDDED = Boolean.getBoolean("embedded");

  /** A closing first waits for all that the kills have left unsettled. */
  private static final Duration LONGEST_WAIT = Duration.ofMinutes(10);

  /** The stored warehouse of format 2 has closed the month before. */
  private static final YearMonth FIRST_MONTH = YearMonth.of(2026, 4);

  /** Half are of serve, which alone commits. */
  private static final List<Part> TURNS =
      List.of(Part.SERVE, Part.STORE, Part.SERVE, Part.BROKER, Part.SERVE, Part.TASK_MANAGER);

  /** They count or date the steps by which a figure came about. */
  private static final String PATH_COLUMNS = "'revision', 'sequence', 'closed_at'";

  /** What goes on at a kill, and how the catalog shows that its commit has begun and not ended. */
  private enum Work {
    MIGRATION(""),
    INGEST(""),
    COMPACTION("\"replaces\":\\[\""),
    DELETION("\"replaces\":\\[\"tables/(requests|run_events|results)|/deletions/"),
    CLOSING("/statement_lines/");

    private final Pattern commit;

    Work(String files) {
      commit = Pattern.compile("\"pending\":.*(" + files + ")");
    }
  }

  private record Kill(Part part, Work work, boolean inCommit) {}

  /** What was published before a month was closed, or before the end. */
  private record Stretch(List<String> events, YearMonth closed) {}

  private final Random random = new Random(SEED);
  private final long startedAt = System.nanoTime();
  private final List<Kill> kills = new ArrayList<>();
  private final List<Stretch> stretches = new ArrayList<>();
  private final List<String> deleted = new ArrayList<>();
  private final Path folder;
  private final SoakCluster cluster;
  private Product product;
  private Warehouse warehouse;

  private Soak(Path folder, SoakCluster cluster) {
    this.folder = folder;
    this.cluster = cluster;
  }

  /** Takes the launcher, which it does not need, and a folder to work in. */
  public static void main(String[] arguments) throws Exception {
    Path folder = Files.createDirectories(Path.of(arguments[1], "soak"));
    int status = 0;
    try (SoakCluster cluster = new SoakCluster(folder)) {
      Runtime.getRuntime().addShutdownHook(new Thread(cluster::close));
      Soak soak = new Soak(folder, cluster);
      try {
        soak.migrate();
        soak.disturb();
        soak.compare();
      } catch (Exception | AssertionError failure) {
        System.out.println(cluster.state());
        failure.printStackTrace(System.out);
        status = 1;
      }
      soak.report(status == 0);
    }
    System.exit(status);
  }

  private Product ofFormat2(String name) throws Exception {
    Product old = new Product(folder.resolve(name));
    old.copyWarehouse(Path.of(Soak.class.getResource("/warehouses/format-2").toURI()));
    return old;
  }

  /** The next serve finishes what this one leaves. */
  private void migrate() throws Exception {
    product = ofFormat2("disturbed");
    warehouse = new Warehouse(product.warehouse);
    cluster.serve(product);
    boolean inCommit = awaitCommit(Work.MIGRATION, 1, () -> false);
    cluster.killServe();
    note(new Kill(Part.SERVE, Work.MIGRATION, inCommit));
    if (!EMBEDDED) {
      cluster.startOthers(folder.resolve("store"));
      String location = "s3://lake/soak";
      assertThat(Product.execute("copy", warehouse.location(), location).err()).isEmpty();
      product = new Product(product.folder, location);
      warehouse = Warehouse.at(location);
    }
    cluster.serve(product);
    cluster.awaitReady();
  }

  /**
   * A month after another: kills among plain events, a compaction and a deletion, and then its
   * closing.
   */
  private void disturb() throws Exception {
    SoakFeed feed = new SoakFeed(cluster.kafka(), FIRST_MONTH, SEED);
    for (YearMonth month = FIRST_MONTH; goesOn(); month = month.plusMonths(1)) {
      List<Work> plan = new ArrayList<>(Collections.nCopies(5, Work.INGEST));
      plan.addAll(List.of(Work.COMPACTION, Work.DELETION));
      Collections.shuffle(plan, random);
      for (Work work : plan) {
        if (goesOn() && work == Work.INGEST) {
          kill(work, 1 + random.nextInt(4), () -> false);
        } else if (goesOn() && work == Work.COMPACTION) {
          killDuring(work, null, "compact");
        } else if (goesOn()) {
          String run = supervised(feed::newestRun);
          // A command sees only the runs that are archived.
          Await.until(
              () -> {
                cluster.revive();
                assertThat(remote().attempt("show", run).status()).isZero();
              });
          killDuring(work, "there is no run", "delete", run);
          deleted.add(run);
        }
      }
      if (goesOn()) {
        boolean over = month.isBefore(YearMonth.now(ZoneOffset.UTC));
        stretches.add(new Stretch(supervised(feed::endMonth), over ? month : null));
        if (over) {
          killDuring(Work.CLOSING, "was closed at", "fleet", "--close", month, "--force");
          YearMonth closed = month;
          supervised(
              () -> {
                feed.noteClosed(closed);
                return closed;
              });
        }
      }
    }
    stretches.add(new Stretch(supervised(feed::stop), null));
  }

  private boolean goesOn() {
    return kills.size() < MOST_KILLS && elapsed().compareTo(LENGTH) < 0;
  }

  private Duration elapsed() {
    return Duration.ofNanos(System.nanoTime() - startedAt);
  }

  private Product remote() {
    return product.through(cluster.url());
  }

  /**
   * Runs a command again until it succeeds, as its messages say to, or is refused as {@code done}.
   */
  private void killDuring(Work work, String done, Object... words) throws Exception {
    FutureTask<Boolean> command =
        inBackground(
            () -> {
              Await.until(
                  LONGEST_WAIT,
                  () -> {
                    Product.Outcome outcome = remote().attempt(words);
                    assertThat(
                            outcome.status() == 0 || (done != null && outcome.err().contains(done)))
                        .as(outcome.err())
                        .isTrue();
                  });
              return true;
            });
    kill(work, 1, command::isDone);
    supervised(command::get);
  }

  private void kill(Work work, int nthCommit, BooleanSupplier over) throws Exception {
    Part part = EMBEDDED ? Part.SERVE : TURNS.get(kills.size() % TURNS.size());
    boolean inCommit = awaitCommit(work, nthCommit, over);
    cluster.killAndRestart(part);
    note(new Kill(part, inCommit || !over.getAsBoolean() ? work : Work.INGEST, inCommit));
  }

  /** Whether it has just seen a commit begin. It fails if none does. */
  private boolean awaitCommit(Work work, int nth, BooleanSupplier over) throws Exception {
    long deadline = System.nanoTime() + LONGEST_WAIT.toNanos();
    // The last kill may have left one.
    String last = catalogText("");
    for (int seen = 0; !over.getAsBoolean(); Thread.sleep(EMBEDDED ? 3 : 10)) {
      assertThat(System.nanoTime() - deadline).as("a wait for a commit of " + work).isNegative();
      cluster.revive();
      String text = catalogText(last);
      if (!last.isEmpty()
          && !text.equals(last)
          && work.commit.matcher(text).find()
          && ++seen == nth) {
        return true;
      }
      last = text;
    }
    return false;
  }

  private String catalogText(String whileAway) {
    try {
      return warehouse.storage().readText(CatalogFile.NAME).orElse(whileAway);
    } catch (IOException | StorageException away) {
      return whileAway;
    }
  }

  private static <T> FutureTask<T> inBackground(Callable<T> work) {
    FutureTask<T> task = new FutureTask<>(work);
    Thread thread = new Thread(task, "soak command");
    thread.setDaemon(true);
    thread.start();
    return task;
  }

  /** Waits for work that needs the processes to be kept running. */
  private <T> T supervised(Callable<T> work) throws Exception {
    FutureTask<T> task = inBackground(work);
    Await.until(
        LONGEST_WAIT,
        () -> {
          cluster.revive();
          assertThat(task.isDone()).as("the end of a command or of publishing").isTrue();
        });
    return task.get();
  }

  private void note(Kill kill) {
    kills.add(kill);
    System.err.printf("%4d s: kill %d, %s%n", elapsed().toSeconds(), kills.size(), kill);
  }

  /** The undisturbed warehouse never gets the deleted runs. */
  private void compare() throws Exception {
    Product calm = ofFormat2("undisturbed");
    for (Stretch stretch : stretches) {
      List<String> kept =
          stretch.events().stream()
              .filter(event -> deleted.stream().noneMatch(run -> event.contains('"' + run + '"')))
              .toList();
      if (!kept.isEmpty()) {
        calm.run("import", calm.write("events.jsonl", kept));
      }
      if (stretch.closed() != null) {
        calm.run("fleet", "--close", stretch.closed(), "--force");
      }
      cluster.revive();
    }
    cluster.awaitReady();
    try (Database expected = new Database(new Warehouse(calm.warehouse));
        Database found = new Database(warehouse)) {
      // First until all has arrived, and then every view on one catalog.
      for (List<String> views : List.of(List.of("calls", "service_points"), Views.publicNames())) {
        Await.until(
            () -> {
              cluster.revive();
              found.refresh();
              assertThat(
                      views.stream()
                          .flatMap(view -> difference(view, expected, found).stream())
                          .toList())
                  .isEmpty();
            });
      }
    }
    assertThat(remote().attempt("doctor").out())
        .contains("read ")
        .doesNotContain("damaged", "set aside", "no longer");
  }

  /** The first row that each side alone has. */
  private static List<String> difference(String view, Database expected, Database found) {
    // Only an import notes the file that a run came from.
    String query =
        "SELECT COLUMNS(name -> name NOT IN (%s)) FROM %s"
            .formatted(
                PATH_COLUMNS + (view.equals("runs") ? ", 'source', 'imported_from'" : ""), view);
    Map<String, Integer> surplus = new TreeMap<>();
    expected.query(query).rows().forEach(row -> surplus.merge(text(view, row), -1, Integer::sum));
    found.query(query).rows().forEach(row -> surplus.merge(text(view, row), 1, Integer::sum));
    List<String> lines = new ArrayList<>();
    for (int sign : List.of(-1, 1)) {
      surplus.entrySet().stream()
          .filter(row -> Integer.signum(row.getValue()) == sign)
          .findFirst()
          .ifPresent(
              row ->
                  lines.add(
                      "%n%s %s %s".formatted(view, sign < 0 ? "lacks" : "also has", row.getKey())));
    }
    return lines;
  }

  /** A closing freezes sums of doubles, whose last bits follow the order of that moment's files. */
  private static String text(String view, List<?> row) {
    return row.stream()
        .map(
            value ->
                view.equals("closed_lines") && value instanceof Double amount
                    ? "%.8e".formatted(amount)
                    : value)
        .toList()
        .toString();
  }

  private void report(boolean equal) {
    Map<Part, Integer> parts = new TreeMap<>();
    Map<Work, Integer> works = new TreeMap<>();
    for (Kill kill : kills) {
      parts.merge(kill.part(), 1, Integer::sum);
      works.merge(kill.work(), 1, Integer::sum);
    }
    System.out.printf(
        """
        seed %d: %,d events and %d kills in %d s, %d of them as a commit was under way
        of %s
        during %s
        %d processes ended by themselves, and were started again
        %s
        """,
        SEED,
        stretches.stream().mapToInt(stretch -> stretch.events().size()).sum(),
        kills.size(),
        elapsed().toSeconds(),
        kills.stream().filter(Kill::inCommit).count(),
        parts,
        works,
        cluster.endedByThemselves(),
        equal
            ? "all %d views equal those of an undisturbed import"
                .formatted(Views.publicNames().size())
            : "FAILED");
  }
}
