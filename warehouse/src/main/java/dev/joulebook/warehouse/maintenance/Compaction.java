package dev.joulebook.warehouse.maintenance;

import static java.util.stream.Collectors.joining;

import dev.joulebook.model.table.Table;
import dev.joulebook.warehouse.Database;
import dev.joulebook.warehouse.storage.Catalog;
import dev.joulebook.warehouse.storage.TableFile;
import java.time.LocalDate;
import java.time.YearMonth;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;

/**
 * Joins small files of one folder, or a past month of readings, and drops the rows that no view or
 * result can depend on. A pipeline that commits every second would otherwise leave more files than
 * any query can open.
 */
public record Compaction(List<TableFile> inputs) {
  /** Files are merged with others of their size, so a row is rewritten only a few times. */
  private static final int FILES_IN_A_MERGE = 16;

  private static final int MOST_FILES_IN_A_MERGE = 256;
  private static final long MOST_BYTES_IN_A_MERGE = 48 << 20;
  private static final long SMALLEST_TIER_BYTES = 32 << 10;
  private static final long LARGE_BYTES = 8 << 20;

  /** The most pressing merge, if one is due. Unsettled files are left for the controller to see. */
  public static Optional<Compaction> due(Catalog catalog, LocalDate today) {
    Map<String, List<TableFile>> peers = new TreeMap<>();
    Set<String> past = new HashSet<>();
    for (TableFile file : catalog.withoutSetAsideFiles().files()) {
      long bytes = catalog.unsettled().contains(file) ? LARGE_BYTES : catalog.stats(file).bytes();
      if (bytes < LARGE_BYTES) {
        // Little more will come for a past day or month, so its last few files need not wait for
        // company.
        boolean over =
            file.day()
                .filter(first -> first.isBefore(today.minusDays(file.table().isDaily() ? 1 : 32)))
                .isPresent();
        String key = over ? pastPeriod(file, today) : file.folder() + " " + tier(bytes);
        peers.computeIfAbsent(key, unused -> new ArrayList<>()).add(file);
        if (over) {
          past.add(key);
        }
      }
    }
    Optional<List<TableFile>> most =
        peers.entrySet().stream()
            .filter(
                group ->
                    group.getValue().size() >= FILES_IN_A_MERGE
                        || (past.contains(group.getKey())
                            && isWorthMerging(group.getValue(), catalog)))
            .map(Map.Entry::getValue)
            .max(Comparator.comparingInt(List::size));
    return most.isEmpty()
        ? Optional.empty()
        : Optional.of(new Compaction(pack(most.get(), catalog).get(0)));
  }

  /**
   * Late data may trickle into a past period, and must not have its large file rewritten each time.
   */
  private static boolean isWorthMerging(List<TableFile> files, Catalog catalog) {
    LongSummaryStatistics bytes =
        files.stream().mapToLong(file -> catalog.stats(file).bytes()).summaryStatistics();
    return files.size() > 1
        && bytes.getMax()
            <= FILES_IN_A_MERGE * Math.max(SMALLEST_TIER_BYTES, bytes.getSum() - bytes.getMax());
  }

  /**
   * A file a day would still add up to a thousand in three years, so a month that is over is one.
   */
  private static String pastPeriod(TableFile file, LocalDate today) {
    YearMonth month = YearMonth.from(file.day().orElseThrow());
    return month.isBefore(YearMonth.from(today.minusDays(2)))
        ? file.table() + " " + month
        : file.folder();
  }

  /**
   * Every folder whole, with the days that its files reach into, so that duplicates are found among
   * large files too.
   */
  public static List<Compaction> ofEverything(Catalog catalog) {
    List<List<TableFile>> groups = new ArrayList<>();
    for (Table table : Table.values()) {
      LocalDate reached = LocalDate.MIN;
      for (TableFile file : catalog.files(table)) {
        if (file.day().orElse(LocalDate.MAX).isAfter(reached)) {
          groups.add(new ArrayList<>());
        }
        groups.get(groups.size() - 1).add(file);
        reached = Collections.max(List.of(reached, file.lastDay().orElse(LocalDate.MAX)));
      }
    }
    return groups.stream().map(Compaction::new).toList();
  }

  /**
   * For one group of small files, among which the compact job finds exact repeats by itself. Only
   * outdated results need a query.
   */
  public Rewrite planMerge(Database database) {
    return Table.COMPUTED.contains(inputs.get(0).table()) && !inputs.get(0).table().holdsCalls()
        ? plan(database)
        : Rewrite.joining(inputs, Map.of(), database.catalog());
  }

  /** Looks for spare rows among all the files. It needs no lock, and may run beside the writer. */
  public Rewrite plan(Database database) {
    Map<TableFile, BitSet> spare = RowPositions.find(inputs, spare(), database);
    return Rewrite.all(
        pack(inputs, database.catalog()).stream()
            .filter(group -> group.size() > 1 || spare.containsKey(group.get(0)))
            .map(group -> Rewrite.joining(group, spare, database.catalog()))
            .toList());
  }

  /** Of events, only exact repeats: ones that differ may be the cause of a flag. */
  private String spare() {
    Table table = inputs.get(0).table();
    String repeats = "row_number() OVER (PARTITION BY %s ORDER BY %sfilename, file_row_number) > 1";
    return "QUALIFY "
        + switch (table) {
          case REQUESTS -> repeats.formatted("run, id, version, fingerprint", "");
          case RESULTS -> repeats.formatted("run, revision, sequence", "");
          case HOST_HOURS ->
              repeats.formatted("host, boundary, hour", "revision DESC, sequence DESC, ");
          case LEDGER_LINES, HOLDER_LINES ->
              "(revision, sequence) < max((revision, sequence)) OVER (PARTITION BY host, hour)";
          case CALLS -> repeats.formatted("service, id, version, fingerprint", "");
          case TRACED_CALLS -> repeats.formatted("service, id", "revision DESC, ");
          case CALL_SUMS -> "revision < max(revision) OVER (PARTITION BY service, cohort)";
          case SERVICE_HOURS ->
              repeats.formatted("service, hour", "revision DESC, sequence DESC, ");
          case REQUEST_SHARES ->
              repeats.formatted("run, _share_key(block, revision, sequence), id", "")
                  + """
                   OR (revision < (SELECT max(revision) FROM _results WHERE run = stored.run) AND NOT EXISTS (
                    FROM _current_shares AS kept
                    WHERE kept.run = stored.run AND kept.key = _share_key(stored.block, stored.revision, stored.sequence)))
                  """;
          default ->
              repeats.formatted(
                  table.columns().stream()
                      .map(column -> '"' + column.name() + '"')
                      .collect(joining(", ")),
                  "");
        };
  }

  /** Small files in groups that are quickly sorted, then each large one alone. */
  private static List<List<TableFile>> pack(List<TableFile> files, Catalog catalog) {
    List<List<TableFile>> groups = new ArrayList<>();
    List<List<TableFile>> large = new ArrayList<>();
    long held = 0;
    for (TableFile file : files) {
      long bytes = catalog.stats(file).bytes();
      if (bytes >= LARGE_BYTES) {
        large.add(List.of(file));
        continue;
      }
      if (groups.isEmpty()
          || held + bytes > MOST_BYTES_IN_A_MERGE
          || groups.get(groups.size() - 1).size() == MOST_FILES_IN_A_MERGE) {
        groups.add(new ArrayList<>());
        held = 0;
      }
      groups.get(groups.size() - 1).add(file);
      held += bytes;
    }
    groups.addAll(large);
    return groups;
  }

  private static int tier(long bytes) {
    return bytes < SMALLEST_TIER_BYTES ? 0 : 1 + tier(bytes / FILES_IN_A_MERGE);
  }
}
