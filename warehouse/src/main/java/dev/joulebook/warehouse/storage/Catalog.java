package dev.joulebook.warehouse.storage;

import dev.joulebook.model.Times;
import dev.joulebook.model.result.HostHour;
import dev.joulebook.model.result.HourFailure;
import dev.joulebook.model.table.CohortOrder;
import dev.joulebook.model.table.Table;
import java.time.LocalDate;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.BiPredicate;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * The list of a warehouse's files, kept in {@code warehouse.json} and replaced atomically.
 *
 * @param sequence grows whenever files are adopted
 * @param unsettled the files whose effect on results may not have been computed yet
 * @param superseded files that a merged one has replaced, by Unix second; readers may still have
 *     them open
 * @param staleHours the hours, in Unix nanoseconds, in which some host's result may be out of date,
 *     each with the sequence since which it has been
 * @param setAsideHours the host-hours whose last settling failed
 * @param setAsideFiles the damaged files that production traffic is settled without
 * @param offsets by Kafka's id of a topic and by partition, the first offset that the files do not
 *     cover
 */
public record Catalog(
    long sequence,
    FileIndex index,
    SortedSet<TableFile> unsettled,
    SortedMap<TableFile, Long> superseded,
    SortedMap<Long, Long> staleHours,
    List<HourFailure> setAsideHours,
    List<SetAsideFile> setAsideFiles,
    Pruning pruning,
    Map<String, Map<Integer, Long>> offsets) {
  public static final Catalog EMPTY =
      new Catalog(
          0,
          FileIndex.EMPTY,
          new TreeSet<>(),
          new TreeMap<>(),
          new TreeMap<>(),
          List.of(),
          List.of(),
          Pruning.before(0),
          Map.of());
  public static final int FORMAT = 3;

  public SortedSet<TableFile> files() {
    return index.files().navigableKeySet();
  }

  public FileStats stats(TableFile file) {
    return index.files().getOrDefault(file, FileStats.UNKNOWN);
  }

  public List<TableFile> files(Table table) {
    return List.copyOf(between(table.folder() + "/", table.folder() + "0"));
  }

  /** The files of a table that may hold any of these runs or hosts. */
  public List<TableFile> files(Table table, Collection<String> keys) {
    return holding(files(table), keys);
  }

  /** Those of some files that may hold any of these runs or hosts. */
  public List<TableFile> holding(Collection<TableFile> files, Collection<String> keys) {
    NavigableSet<String> sorted = new TreeSet<>(FileStats.KEY_ORDER);
    sorted.addAll(keys);
    return files.stream().filter(file -> stats(file).mayHoldAny(sorted)).toList();
  }

  /** The files of a dated table that may hold a time between these, both included. */
  public List<TableFile> files(Table table, long since, long until) {
    LocalDate first = Times.utcDay(since);
    return files(table, table.isDaily() ? first : first.withDayOfMonth(1), Times.utcDay(until))
        .stream()
        .filter(file -> stats(file).overlaps(since, until))
        .toList();
  }

  /** The files that may have a hold which overlaps these times, both included. */
  public List<TableFile> holds(long since, long until) {
    return overlapping(Table.HOLDS, since, until);
  }

  /** Likewise for any table, whichever folders the files lie in. */
  public List<TableFile> overlapping(Table table, long since, long until) {
    return files(table).stream().filter(file -> stats(file).overlaps(since, until)).toList();
  }

  /** The unsettled files of some tables. */
  public SortedSet<TableFile> unsettled(Set<Table> tables) {
    return unsettled.stream()
        .filter(file -> tables.contains(file.table()))
        .collect(Collectors.toCollection(TreeSet::new));
  }

  /**
   * Whether it has a fleet whose ledger is yet to be made, as a warehouse of format 1 or 2 does.
   */
  public boolean lacksLedger() {
    return files(Table.LEDGER_LINES).isEmpty()
        && Stream.of(Table.HOST_HOURS, Table.ASSIGNMENTS)
            .anyMatch(table -> !files(table).isEmpty());
  }

  /** The files of a dated table that hold any of these days, both included. */
  public List<TableFile> files(Table table, LocalDate first, LocalDate last) {
    return between(table.folder(first.withDayOfMonth(1)) + "/", table.folder(last) + "0").stream()
        .filter(file -> !file.lastDay().orElseThrow().isBefore(first))
        .toList();
  }

  private SortedSet<TableFile> between(String from, String to) {
    return files()
        .subSet(new TableFile(Table.ROOT + "/" + from), new TableFile(Table.ROOT + "/" + to));
  }

  /** By partition, the first offset of a topic that the files do not cover. */
  public Map<Integer, Long> offsets(String topicId) {
    return offsets.getOrDefault(topicId, Map.of());
  }

  /** Whether the files cover every message of a topic before these offsets. */
  public boolean hasArchived(String topicId, Map<Integer, Long> ends) {
    return ends.entrySet().stream()
        .allMatch(end -> offsets(topicId).getOrDefault(end.getKey(), 0L) >= end.getValue());
  }

  public static List<TableFile> in(Table table, Collection<TableFile> files) {
    return files.stream().filter(file -> file.isIn(table)).toList();
  }

  /** Raw events from before this instant may have been deleted; 0 if none were. */
  public long prunedBefore() {
    return pruning.before();
  }

  Catalog adopting(Map<TableFile, FileStats> found) {
    return superseding(List.of(), found, 0);
  }

  /** For reading the views over some of the files. */
  public Catalog only(Collection<TableFile> some) {
    return indexed(
        FileIndex.EMPTY.with(some.stream().collect(Collectors.toMap(file -> file, this::stats))));
  }

  Catalog indexed(FileIndex next) {
    return new Catalog(
        sequence,
        next,
        unsettled,
        superseded,
        staleHours,
        setAsideHours,
        setAsideFiles,
        pruning,
        offsets);
  }

  Catalog covering(Map<String, Map<Integer, Long>> topics) {
    Map<String, Map<Integer, Long>> all = new TreeMap<>(offsets);
    all.putAll(topics);
    return new Catalog(
        sequence,
        index,
        unsettled,
        superseded,
        staleHours,
        setAsideHours,
        setAsideFiles,
        pruning,
        all);
  }

  /**
   * Results can be computed again, so deleted ones are forgotten; a lost event file stays an error.
   */
  Catalog withoutLostResults(Set<TableFile> onDisk) {
    List<TableFile> lost =
        files().stream()
            .filter(file -> Table.COMPUTED.stream().anyMatch(file::isIn) && !onDisk.contains(file))
            .toList();
    Set<Long> stale =
        new TreeSet<>(in(Table.HOST_HOURS, lost).isEmpty() ? List.of() : meteredHours());
    for (TableFile file : lost) {
      FileStats hours = stats(file);
      if ((file.isIn(Table.LEDGER_LINES) || file.isIn(Table.HOLDER_LINES)) && hours.isKnown()) {
        LongStream.iterate(
                hours.earliest(), hour -> hour <= hours.latest(), hour -> hour + HostHour.NANOS)
            .forEach(stale::add);
      }
    }
    Catalog rest = without(lost).settling(List.of(), stale);
    return lost.isEmpty() ? rest : rest.unsettling(rest.trafficInputs());
  }

  Catalog without(Collection<TableFile> gone) {
    return new Catalog(
        sequence,
        index.without(gone),
        minus(unsettled, gone),
        superseded,
        staleHours,
        setAsideHours,
        setAsideFiles,
        pruning,
        offsets);
  }

  /** The runs that these files touch are settled, and the hours that they touch are still to be. */
  Catalog settling(Collection<TableFile> settled, Collection<Long> hours) {
    SortedMap<Long, Long> stale = new TreeMap<>(staleHours);
    hours.forEach(hour -> stale.putIfAbsent(hour, sequence));
    return new Catalog(
        sequence,
        index,
        minus(unsettled, settled),
        superseded,
        stale,
        setAsideHours,
        setAsideFiles,
        pruning,
        offsets);
  }

  /**
   * These hours were settled as of sequence {@code asOf}, but those in {@code again} have been
   * touched since.
   */
  Catalog settlingHours(
      Set<Long> hours,
      BiPredicate<String, Long> hasHost,
      long asOf,
      Set<Long> again,
      List<HourFailure> failures) {
    SortedMap<Long, Long> stale = new TreeMap<>(staleHours);
    hours.forEach(
        hour -> stale.compute(hour, (same, since) -> again.contains(hour) ? asOf + 1 : null));
    List<HourFailure> setAside =
        Stream.concat(
                setAsideHours.stream().filter(old -> !hasHost.test(old.host(), old.hour())),
                failures.stream())
            .distinct()
            .toList();
    return new Catalog(
        sequence, index, unsettled, superseded, stale, setAside, setAsideFiles, pruning, offsets);
  }

  /** What rests on these files is to be settled again. */
  Catalog unsettling(Collection<TableFile> again) {
    return new Catalog(
        sequence,
        index,
        union(unsettled, again),
        superseded,
        staleHours,
        setAsideHours,
        setAsideFiles,
        pruning,
        offsets);
  }

  /**
   * What replaces an unsettled file is unsettled too, and so is an event file that replaces none.
   */
  Catalog superseding(Collection<TableFile> old, Map<TableFile, FileStats> added, long second) {
    if (old.isEmpty() && added.isEmpty()) {
      return this;
    }
    SortedMap<TableFile, Long> gone = new TreeMap<>(superseded);
    old.forEach(file -> gone.put(file, second));
    Set<Table> settled = old.stream().map(TableFile::table).collect(Collectors.toSet());
    old.stream().filter(unsettled::contains).forEach(file -> settled.remove(file.table()));
    List<TableFile> events =
        added.keySet().stream()
            .filter(file -> isInput(file.table()) && !settled.contains(file.table()))
            .toList();
    return new Catalog(
        sequence + 1,
        index.without(old).with(added),
        union(minus(unsettled, old), events),
        gone,
        staleHours,
        setAsideHours,
        setAsideFiles,
        pruning,
        offsets);
  }

  private boolean isInput(Table table) {
    return table == Table.LEDGER_LINES
        ? !files(Table.CALL_SUMS).isEmpty()
        : Table.SETTLED_FROM.contains(table) || Table.OF_TRAFFIC.contains(table);
  }

  /** For planning traffic. */
  public Catalog withoutSetAsideFiles() {
    return setAsideFiles.isEmpty()
        ? this
        : without(
            setAsideFiles.stream().map(SetAsideFile::file).filter(files()::contains).toList());
  }

  /** It no longer waits to be settled, until it is tried again. */
  Catalog settingAside(SetAsideFile damaged) {
    return withSetAside(damaged.file(), List.of(damaged))
        .settling(List.of(damaged.file()), List.of());
  }

  /** All that was held up for the file, or settled without it, is to be settled again. */
  Catalog releasing(SetAsideFile mended) {
    return withSetAside(mended.file(), List.of())
        .unsettling(trafficAround(mended))
        .unsettling(files().contains(mended.file()) ? List.of(mended.file()) : List.of());
  }

  private Catalog withSetAside(TableFile file, List<SetAsideFile> instead) {
    List<SetAsideFile> next =
        Stream.concat(
                setAsideFiles.stream().filter(old -> !old.file().equals(file)), instead.stream())
            .toList();
    return new Catalog(
        sequence, index, unsettled, superseded, staleHours, setAsideHours, next, pruning, offsets);
  }

  /** The files whose figures a damaged one may have a part in. */
  public List<TableFile> trafficAround(SetAsideFile damaged) {
    long reach = CohortOrder.TASK_REACH_NANOS + SetAsideFile.REACH_NANOS;
    return Stream.of(Table.SPANS, Table.CALLS, Table.TRACED_CALLS, Table.CALL_SUMS)
        .flatMap(
            table ->
                overlapping(table, damaged.earliest() - reach, damaged.latest() + reach).stream())
        .toList();
  }

  /** The files from which all results of traffic can be made again. */
  public List<TableFile> trafficInputs() {
    return Stream.of(Table.SPANS, Table.CALLS, Table.CALL_SUMS)
        .flatMap(table -> files(table).stream())
        .toList();
  }

  Catalog forgetting(Collection<TableFile> deleted) {
    SortedMap<TableFile, Long> rest = new TreeMap<>(superseded);
    deleted.forEach(rest::remove);
    return new Catalog(
        sequence,
        index,
        unsettled,
        rest,
        staleHours,
        setAsideHours,
        setAsideFiles,
        pruning,
        offsets);
  }

  /** The sequence moves on, so that later results can be told from those that are now frozen. */
  Catalog pruned(Pruning next) {
    return new Catalog(
        next.sequence() + 1,
        index,
        unsettled,
        superseded,
        staleHours,
        setAsideHours,
        setAsideFiles,
        next,
        offsets);
  }

  /** Every hour of every day that may have readings. */
  public List<Long> meteredHours() {
    return daysOf(files(Table.POWER)).stream()
        .flatMap(
            day ->
                LongStream.range(0, 24)
                    .mapToObj(hour -> (day.toEpochDay() * 24 + hour) * HostHour.NANOS))
        .toList();
  }

  /** The days that these files of readings may hold. */
  public static SortedSet<LocalDate> daysOf(Collection<TableFile> power) {
    return power.stream()
        .flatMap(
            file ->
                file.day().stream()
                    .flatMap(first -> first.datesUntil(file.lastDay().orElseThrow().plusDays(1))))
        .collect(Collectors.toCollection(TreeSet::new));
  }

  private static SortedSet<TableFile> union(Set<TableFile> held, Collection<TableFile> more) {
    SortedSet<TableFile> all = new TreeSet<>(held);
    all.addAll(more);
    return all;
  }

  private static SortedSet<TableFile> minus(Set<TableFile> held, Collection<TableFile> gone) {
    SortedSet<TableFile> rest = new TreeSet<>(held);
    gone.forEach(rest::remove);
    return rest;
  }
}
