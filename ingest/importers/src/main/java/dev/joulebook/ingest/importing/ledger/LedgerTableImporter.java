package dev.joulebook.ingest.importing.ledger;

import dev.joulebook.ingest.importing.ImportOptions;
import dev.joulebook.ingest.importing.Importer;
import dev.joulebook.ingest.importing.Intake;
import dev.joulebook.ingest.table.ColumnMap;
import dev.joulebook.ingest.table.Layout;
import dev.joulebook.ingest.table.Sheet;
import dev.joulebook.ingest.text.InputFile;
import dev.joulebook.model.BadInputException;
import dev.joulebook.model.BadInputException.Code;
import dev.joulebook.model.Words;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A table of host rates, owner rules, holds, gauges, assignments or services. */
public final class LedgerTableImporter implements Importer {
  /** Headers that, left out for a misspelling, would change the bill unseen. */
  private static final Pattern BILLED =
      Pattern.compile(
          "(?i).*(price|\\brate|cost(?!.?cent)|co2|carbon|gpu(?!.?(type|model|name))|accelerators|valid|\\bend|expir|curren|\\bslo(\\b|_)|ttft|tpot|put.?weight|cached.?weight).*");

  private static final Pattern OF_A_PAYER =
      Pattern.compile("(?i)team|model|service|holder|gpus?|gpu.?(uu)?ids");
  private static final Pattern OF_A_METER =
      Pattern.compile(
          "(?i)sampled.?at|sent.?at|time(stamp)?|k?wh?|(watts|joules|power|energy).*|run|concurrency");

  private final LedgerKind kind;
  private final Layout layout;
  private final FleetFileImporter yaml = new FleetFileImporter();

  public LedgerTableImporter(LedgerKind kind) {
    this.kind = kind;
    layout = LedgerLayouts.of(kind);
  }

  @Override
  public String name() {
    return kind.plural();
  }

  @Override
  public boolean concernsRuns() {
    return false;
  }

  @Override
  public Optional<Layout> layout() {
    return Optional.of(layout);
  }

  @Override
  public boolean recognises(InputFile file, ImportOptions options) {
    boolean asked = name().equals(options.format());
    return (asked && yaml.recognises(file, options))
        || Sheet.byHeader(file, layout.mapped(options.map()))
            .filter(sheet -> asked || kind != LedgerKind.HOST || isOfHosts(sheet))
            // Many tables have a service and a date.
            .filter(sheet -> asked || kind != LedgerKind.SERVICE || isOfServices(sheet))
            .isPresent();
  }

  private static boolean isOfServices(Sheet sheet) {
    return sheet.unusedColumns().isEmpty()
        || LedgerKind.SERVICE.fields().stream()
            .anyMatch(field -> field.matches("slo_.*|.*_weight") && sheet.has(field));
  }

  /** A table that could as well be of assignments is read as those. */
  private static boolean isOfHosts(Sheet sheet) {
    boolean patterns = sheet.firstCells("host").stream().anyMatch(host -> host.contains("*"));
    return sheet.unusedColumns().stream()
            .noneMatch(OF_A_PAYER.asMatchPredicate().or(OF_A_METER.asMatchPredicate()))
        && (sheet.has("valid_from") || sheet.unusedColumns().isEmpty() || patterns)
        && (patterns
            || !sheet.has("valid_from")
            || Stream.of("site", "accelerator", "other_watts", "embodied_kg_co2e")
                .anyMatch(sheet::has)
            || Stream.of("accelerator_hour_price", "kwh_price", "pue", "grid_g_co2e_per_kwh")
                .noneMatch(sheet::has));
  }

  @Override
  public void read(InputFile file, Intake intake) {
    Sheet sheet = Sheet.byHeader(file, layout.mapped(intake.options().map())).orElse(null);
    if (sheet == null) {
      yaml.read(file, intake);
      return;
    }
    if (kind != LedgerKind.GAUGE) {
      requireNoStrayColumn(
          file, sheet, layout, (kind.type().matches("[ao].*") ? "an " : "a ") + kind.type());
    }
    Sheet.RowVisitor visitor =
        (line, values) -> LedgerKind.accept(kind.read(values, intake), file, intake);
    if (kind == LedgerKind.ASSIGNMENT) {
      intake.eachRowOrRefuse(file, sheet, visitor);
      if (Stream.of("team", "model", "service", "gpus").noneMatch(sheet::has)) {
        intake.note(
            file
                + ": read as assignments to no team, whose prices outrank any tariff; host rates need a site column, or --from hosts");
      }
    } else if (kind == LedgerKind.SERVICE) {
      intake.eachRowOrRefuse(file, sheet, visitor);
    } else {
      intake.eachRow(file, sheet, visitor);
    }
    sheet.notes().forEach(intake::note);
  }

  static void requireNoStrayColumn(InputFile file, Sheet sheet, Layout layout, String what) {
    for (String column : sheet.unusedColumns()) {
      if (BILLED.matcher(column).matches()) {
        throw new BadInputException(
            Code.BAD_CONTRACT,
            "%s: %s has no column %s; did you mean %s? Name its field with --map, or skip it with %s"
                .formatted(
                    file,
                    what,
                    Words.quote(column),
                    Words.nearest(column, layout.names()),
                    ColumnMap.option(ColumnMap.SKIP, column)));
      }
    }
  }
}
