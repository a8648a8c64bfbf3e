package dev.joulebook.warehouse.maintenance;

import dev.joulebook.model.table.RewriteOrder;
import dev.joulebook.warehouse.storage.Catalog;
import dev.joulebook.warehouse.storage.TableFile;
import java.time.LocalDate;
import java.util.BitSet;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Files to be replaced, and the compact job's orders for those that keep some of their rows. */
public record Rewrite(List<TableFile> replaced, List<RewriteOrder> orders) {
  public static Rewrite all(List<Rewrite> parts) {
    return new Rewrite(
        parts.stream().flatMap(part -> part.replaced.stream()).toList(),
        parts.stream().flatMap(part -> part.orders.stream()).toList());
  }

  /** Joins files of one folder, or readings of one month, without the rows in {@code dropped}. */
  static Rewrite joining(List<TableFile> files, Map<TableFile, BitSet> dropped, Catalog catalog) {
    List<TableFile> kept =
        files.stream()
            .filter(
                file ->
                    !dropped.containsKey(file)
                        || dropped.get(file).cardinality() != catalog.stats(file).rows())
            .toList();
    return writing(
        files,
        kept,
        dropped,
        kept.stream()
            .flatMap(file -> Stream.concat(file.day().stream(), file.lastDay().stream()))
            .toList());
  }

  /** {@code days} are those that the rows of {@code kept} may be of. */
  static Rewrite writing(
      List<TableFile> replaced,
      List<TableFile> kept,
      Map<TableFile, BitSet> dropped,
      Collection<LocalDate> days) {
    if (kept.isEmpty()) {
      return new Rewrite(replaced, List.of());
    }
    return new Rewrite(
        replaced,
        List.of(
            new RewriteOrder(
                kept.get(0).table(),
                kept.stream()
                    .map(
                        file ->
                            new RewriteOrder.Input(
                                file.path(), dropped.getOrDefault(file, new BitSet())))
                    .toList(),
                days.isEmpty() ? null : Collections.min(days),
                days.isEmpty() ? null : Collections.max(days))));
  }
}
