package dev.joulebook.ingest.importing.ledger;

import dev.joulebook.ingest.importing.ImportOptions;
import dev.joulebook.ingest.importing.Importer;
import dev.joulebook.ingest.importing.Intake;
import dev.joulebook.ingest.table.Layout;
import dev.joulebook.ingest.table.Sheet;
import dev.joulebook.ingest.text.InputFile;
import dev.joulebook.model.Fields;
import java.util.List;

/** A table of the ledger's events in which a {@code type} column says what each row is. */
public final class TypedTableImporter implements Importer {
  private static final Layout LAYOUT = LedgerLayouts.ofAnyKind();

  @Override
  public String name() {
    return "fleet-csv";
  }

  @Override
  public boolean concernsRuns() {
    return false;
  }

  @Override
  public boolean recognises(InputFile file, ImportOptions options) {
    return file.mentions("type", "Type", "TYPE")
        && Sheet.byHeader(file, LAYOUT.mapped(options.map()))
            .map(sheet -> sheet.firstCells("type"))
            // Tariffs alone may leave out their ends, and have units to convert.
            .filter(
                types ->
                    types.stream()
                        .flatMap(type -> LedgerKind.ofType(type).stream())
                        .anyMatch(kind -> kind != LedgerKind.TARIFF))
            .isPresent();
  }

  @Override
  public void read(InputFile file, Intake intake) {
    Sheet sheet = Sheet.byHeader(file, LAYOUT.mapped(intake.options().map())).orElseThrow();
    LedgerTableImporter.requireNoStrayColumn(file, sheet, LAYOUT, "the ledger");
    intake.eachRow(
        file,
        sheet,
        (line, values) -> {
          Fields row = intake.fields(values);
          LedgerKind kind =
              row.required("type", name -> row.choice(name, List.of(LedgerKind.values())));
          LedgerKind.accept(kind.read(values, intake), file, intake);
        });
    sheet.notes().forEach(intake::note);
  }
}
