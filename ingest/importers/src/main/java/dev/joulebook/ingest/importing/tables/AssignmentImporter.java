package dev.joulebook.ingest.importing.tables;

import static java.util.Objects.requireNonNullElse;

import dev.joulebook.ingest.config.ConfigReader;
import dev.joulebook.ingest.importing.ImportOptions;
import dev.joulebook.ingest.importing.Importer;
import dev.joulebook.ingest.importing.Intake;
import dev.joulebook.ingest.table.ColumnMap;
import dev.joulebook.ingest.table.Layout;
import dev.joulebook.ingest.table.Quantities;
import dev.joulebook.ingest.table.Quantity;
import dev.joulebook.ingest.table.Sheet;
import dev.joulebook.ingest.text.Dates;
import dev.joulebook.ingest.text.InputFile;
import dev.joulebook.ingest.text.TimeCells;
import dev.joulebook.ingest.text.Tree;
import dev.joulebook.model.BadInputException;
import dev.joulebook.model.BadInputException.Code;
import dev.joulebook.model.Fields;
import dev.joulebook.model.Json;
import dev.joulebook.model.Times;
import dev.joulebook.model.Words;
import dev.joulebook.model.event.Assignment;
import dev.joulebook.model.event.EventReader;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Who holds which hardware, at what rate: a table, or a list in YAML. */
public final class AssignmentImporter implements Importer {
  private static final String LIST = "assignments";
  private static final Layout LAYOUT =
      new Layout(null)
          .field("host", Quantity.TEXT, "hostname host_name node server")
          .field("gpus", Quantity.TEXT, "gpu gpu_ids gpu_uuids")
          .field("valid_from", Quantity.DAY, "from since start_date effective_from")
          .field("valid_to", Quantity.DAY, "valid_until to until end_date effective_to")
          .field("team", Quantity.TEXT, "")
          .field("model", Quantity.TEXT, "")
          .field("accelerators", Quantity.COUNT, "gpu_count num_gpus number_of_gpus")
          .field("currency", Quantity.TEXT, "")
          .field(
              "accelerator_hour_price",
              Quantity.MONEY,
              "gpu_hour_price price_per_gpu_hour price_per_accelerator_hour")
          .field("kwh_price", Quantity.MONEY, "price_per_kwh")
          .field("pue", Quantity.NUMBER, "")
          .field("grid_g_co2e_per_kwh", Quantity.NUMBER, "g_co2e_per_kwh")
          .field("version", Quantity.COUNT, "")
          .require("host")
          .require("valid_from")
          .require("team", "accelerator_hour_price", "kwh_price", "pue", "grid_g_co2e_per_kwh");

  /** Headers that, left out for a misspelling, would change the bill unseen. */
  private static final Pattern BILLED =
      Pattern.compile(
          "(?i).*(price|\\brate|cost(?!.?cent)|co2|carbon|gpu(?!.?(type|model|name))|accelerators|valid|\\bend|expir|curren).*");

  private static final Pattern YAML_KEY =
      Pattern.compile("(?i)(^|[-{,\\s\"'])(valid[_ -]from|assignments)[\"']?\\s*:");
  private static final Pattern RANGE = Pattern.compile("(\\d{1,3}) ?[-\u2013] ?(\\d{1,3})");

  @Override
  public String name() {
    return LIST;
  }

  @Override
  public boolean concernsRuns() {
    return false;
  }

  @Override
  public Optional<Layout> layout() {
    return Optional.of(LAYOUT);
  }

  @Override
  public boolean recognises(InputFile file, ImportOptions options) {
    return isYaml(file) || Sheet.byHeader(file, LAYOUT.mapped(options.map())).isPresent();
  }

  @Override
  public void read(InputFile file, Intake intake) {
    List<Assignment> assignments = new ArrayList<>();
    if (isYaml(file)) {
      readYaml(file, intake, assignments);
    } else {
      Sheet sheet = Sheet.byHeader(file, LAYOUT.mapped(intake.options().map())).orElseThrow();
      for (String column : sheet.unusedColumns()) {
        if (BILLED.matcher(column).matches()) {
          throw new BadInputException(
              Code.BAD_CONTRACT,
              "%s: an assignment has no column %s; did you mean %s? Name its field with --map, or skip it with %s"
                  .formatted(
                      file,
                      Words.quote(column),
                      Words.nearest(column, LAYOUT.names()),
                      ColumnMap.option(ColumnMap.SKIP, column)));
        }
      }
      intake.eachRowOrRefuse(
          file, sheet, (line, values) -> assignments.add(assignment(values, intake)));
      sheet.notes().forEach(intake::note);
    }
    assignments.forEach(intake::accept);

    noteLikelySlips(file, assignments, intake);
  }

  private static boolean isYaml(InputFile file) {
    return file.head().stream()
        .anyMatch(line -> line.text().length() < 4096 && YAML_KEY.matcher(line.text()).find());
  }

  /**
   * A list, one assignment alone, or a list under {@code assignments} beside keys that all share.
   */
  private static void readYaml(InputFile file, Intake intake, List<Assignment> assignments) {
    ConfigReader reader = ConfigReader.ofAnyShape(file);
    Object document = reader.document();
    Map<String, @Nullable Object> shared = keys(document);
    boolean under = shared.containsKey(LIST);
    Object list = under ? shared.remove(LIST) : shared.isEmpty() ? document : List.of(document);
    List<?> entries = Json.elements(list).orElse(Collections.singletonList(list));
    for (int i = 0; i < entries.size(); i++) {
      Object entry = entries.get(i);
      List<Object> place = under ? List.of(LIST, i) : shared.isEmpty() ? List.of(i) : List.of();
      String name = "assignment " + (i + 1);
      try {
        assignments.add(
            reader.located(
                () -> reader.within(place, name, () -> fromYaml(shared, entry, intake))));
      } catch (BadInputException bad) {
        throw new BadInputException(Code.BAD_CONTRACT, bad.reason());
      }
    }
  }

  private static Assignment fromYaml(
      Map<String, @Nullable Object> shared, @Nullable Object entry, Intake intake) {
    if (keys(entry).isEmpty()) {
      throw new BadInputException("write it as `- host: NAME`, with its other keys below");
    }
    Map<String, @Nullable Object> values = new LinkedHashMap<>(shared);
    values.putAll(keys(entry));
    for (String key : List.of("valid_from", "valid_to")) {
      if (values.get(key) instanceof String text && !text.isBlank()) {
        values.put(
            key,
            new Dates(none -> {}, intake.options().conventions(), false)
                .read(new TimeCells.Stamp(0, 0, "", text.strip()), true));
      }
    }
    return assignment(Quantities.plain(values), intake);
  }

  private static Map<String, @Nullable Object> keys(@Nullable Object node) {
    Map<String, @Nullable Object> values = new LinkedHashMap<>();
    Tree.mapping(node)
        .orElse(Map.of())
        .forEach(
            (key, value) ->
                values.put(key.strip().toLowerCase(Locale.ROOT).replaceAll("[ -]", "_"), value));
    return values;
  }

  private static Assignment assignment(Map<String, @Nullable Object> values, Intake intake) {
    Fields fields = intake.fields(values);
    List<String> gpus = fields.list("gpus");
    if (gpus != null) {
      values.put("gpus", gpus.stream().flatMap(AssignmentImporter::expanded).toList());
    }
    values.put("type", "assignment");
    return (Assignment) EventReader.read(fields);
  }

  /** 0-3 is four GPUs, and so is 0 1 2 3. */
  private static Stream<String> expanded(String gpus) {
    Matcher range = RANGE.matcher(gpus);
    if (range.matches() && Integer.parseInt(range.group(1)) <= Integer.parseInt(range.group(2))) {
      return IntStream.rangeClosed(
              Integer.parseInt(range.group(1)), Integer.parseInt(range.group(2)))
          .mapToObj(String::valueOf);
    }
    return gpus.matches("[\\d ]+")
        ? Arrays.stream(gpus.split(" +"))
        : Stream.of(gpus.equalsIgnoreCase("all") ? "all" : gpus);
  }

  private static void noteLikelySlips(InputFile file, List<Assignment> assignments, Intake intake) {
    for (Assignment assignment : assignments) {
      if (assignment.accelerators() == null
          && assignment.gpus().size() == 1
          && assignment.gpus().get(0).matches("[248]|16")) {
        intake.note(
            file
                + ": gpus names GPUs, so a single number is one GPU of that name; give a count as accelerators");
      }
      if (assignment.validTo() != null) {
        ZonedDateTime end =
            Times.instant(assignment.validTo())
                .atZone(requireNonNullElse(intake.options().zone(), ZoneOffset.UTC));
        if (end.toLocalTime().equals(LocalTime.MIDNIGHT) && end.plusDays(1).getDayOfMonth() == 1) {
          intake.note(
              "%s: valid_to %s ends as that day begins; to include it, write the first of the next month"
                  .formatted(file, end.toLocalDate()));
        }
      }
    }
  }
}
