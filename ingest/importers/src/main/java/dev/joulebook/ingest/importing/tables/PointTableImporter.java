package dev.joulebook.ingest.importing.tables;

import dev.joulebook.ingest.importing.ImportOptions;
import dev.joulebook.ingest.importing.Importer;
import dev.joulebook.ingest.importing.Intake;
import dev.joulebook.ingest.importing.audit.Statistic;
import dev.joulebook.ingest.importing.audit.ToolFigures;
import dev.joulebook.ingest.table.Layout;
import dev.joulebook.ingest.table.Quantities;
import dev.joulebook.ingest.table.Quantity;
import dev.joulebook.ingest.table.Sheet;
import dev.joulebook.ingest.text.InputFile;
import dev.joulebook.ingest.text.Tree;
import dev.joulebook.model.BadInputException;
import dev.joulebook.model.Fields;
import dev.joulebook.model.Words;
import dev.joulebook.model.contract.Contract;
import dev.joulebook.model.contract.ContractKey;
import dev.joulebook.model.event.RunDeclaration;
import dev.joulebook.model.event.Totals;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A table with a row per operating point, each of which becomes a run known by its totals. */
public final class PointTableImporter implements Importer {
  private static final String RATE = "output_tokens_per_s";
  private static final List<String> LATENCIES =
      List.of("ttft", "tpot", "itl", "e2e", "queue", "task");
  private static final List<String> FIGURES =
      List.of(
          "duration_s",
          "attempts",
          "ok_requests",
          "failed_requests",
          "good_requests",
          "successful_tasks",
          "input_tokens",
          "output_tokens",
          "useful_tokens",
          RATE,
          "useful_tokens_per_s",
          "requests_per_s",
          "tokens_per_s_per_user",
          "mean_concurrency");
  private static final Layout LAYOUT = pointLayout();

  /** The aliases are those of MLPerf Endpoints, whose tables people copy. */
  private static Layout pointLayout() {
    Map<String, String> aliases =
        Map.of(
            "duration_s",
            "measured_run_duration",
            "attempts",
            "samples_issued n_samples_issued measured_total_requests",
            "failed_requests",
            "samples_failed n_samples_failed",
            "output_tokens",
            "total_output_tokens measured_total_output_tokens",
            "input_tokens",
            "total_input_tokens",
            "requests_per_s",
            "qps",
            "tokens_per_s_per_user",
            "tps_per_user",
            "accuracy",
            "accuracy_pct",
            RATE,
            "system_tps tps output_tokens_per_second");
    Layout layout =
        new Layout(null).field("run", Quantity.TEXT, "").field("ttft", Quantity.NUMBER, "");
    for (String name : FIGURES) {
      boolean count = !name.contains("_per_") && !name.startsWith("mean");
      layout.field(
          name,
          name.equals("duration_s") ? Quantity.SECONDS : count ? Quantity.COUNT : Quantity.NUMBER,
          aliases.getOrDefault(name, ""));
    }
    List<String> statistics = new ArrayList<>(List.of(RATE, "attempts", "ok_requests"));
    for (String latency : LATENCIES) {
      for (Statistic statistic : Statistic.values()) {
        boolean mean = statistic == Statistic.MEAN;
        layout.field(
            statistic.column(latency),
            Quantity.MILLIS,
            "%1$s_%2$s_ms %3$s_%4$s_ms measured_latency_%5$s_%6$s"
                .formatted(
                    statistic == Statistic.P50 ? "median" : statistic.label(),
                    latency,
                    latency.replace("e2e", "latency"),
                    mean ? "avg" : statistic.label(),
                    latency.replace("e2e", "request"),
                    mean ? "average" : statistic.label()));
        statistics.add(statistic.column(latency));
      }
    }
    // In people's tables, a column named params is the model's size.
    for (ContractKey key : EnumSet.complementOf(EnumSet.of(ContractKey.PARAMS))) {
      layout.field(key.label(), Quantities.of(key), aliases.getOrDefault(key.label(), ""));
    }
    return layout.require(RATE, "duration_s").require(statistics.toArray(String[]::new));
  }

  @Override
  public String name() {
    return "points-csv";
  }

  @Override
  public Optional<Layout> layout() {
    return Optional.of(LAYOUT);
  }

  @Override
  public boolean recognises(InputFile file, ImportOptions options) {
    return Sheet.byHeader(file, LAYOUT.mapped(options.map())).isPresent();
  }

  @Override
  public void read(InputFile file, Intake intake) {
    Sheet sheet = Sheet.byHeader(file, LAYOUT.mapped(intake.options().map())).orElseThrow();
    boolean endpoints = sheet.headerOf(RATE).filter("system_tps"::equalsIgnoreCase).isPresent();
    if (sheet.has("ttft") && !endpoints) {
      intake.note(
          file
              + ": ignored the column ttft, which names no statistic or unit; say which with --map, such as --map ttft_p95_ms=ttft");
    }
    Map<String, Integer> seen = new HashMap<>();
    // A point is a whole run, and a curve without one of its points is another curve.
    intake.eachRowOrRefuse(
        file,
        sheet,
        (line, values) -> {
          if (endpoints) {
            // Endpoints' bare ttft is the median.
            values.putIfAbsent(Statistic.P50.column("ttft"), values.get("ttft"));
          }
          values.values().removeIf(value -> value == null || value.toString().isEmpty());
          Fields fields = intake.fields(values);
          String own = fields.name("run");
          if (own == null) {
            String digest = new Tree(values).digest();
            int repeat = seen.merge(digest, 1, Integer::sum);
            own = "point-" + digest + (repeat == 1 ? "" : "-" + repeat);
          } else if (seen.merge(own, 1, Integer::sum) > 1) {
            throw new BadInputException(
                "run %s has a second row; give each point a name of its own, and name their curve with a curve column"
                    .formatted(Words.quote(own)));
          }
          point(intake.runName(own), fields, intake);
        });
    sheet.notes().forEach(intake::note);
  }

  private static void point(String run, Fields fields, Intake intake) {
    Set<String> others = new HashSet<>(fields.names());
    Arrays.stream(ContractKey.values()).map(ContractKey::label).forEach(others::remove);
    Contract contract = Contract.read(fields, others);
    contract.requireConsistent();
    if (!contract.has(ContractKey.LOAD)) {
      contract =
          contract.withKnown(
              ContractKey.LOAD,
              contract.has(ContractKey.RATE_PER_S)
                  ? "open"
                  : contract.has(ContractKey.CONCURRENCY) ? "closed" : null);
    }
    ToolFigures figures = new ToolFigures(run);
    for (String name : FIGURES) {
      figures.add(
          name,
          amount(fields, name),
          null,
          name.equals("tokens_per_s_per_user")
              ? "Per-user speed has several meanings, such as 1000 / TPOT; we divide throughput by concurrency."
              : "");
    }
    LATENCIES.forEach(
        latency ->
            figures.latency(
                latency, statistic -> amount(fields, statistic.column(latency)), null, ""));
    Totals given = figures.totals();
    Long failed = fields.total("failed_requests");
    Long attempts = given.attempts();
    Long ok = given.okRequests();
    if (failed != null && attempts != null && failed > attempts) {
      throw new BadInputException(
          "more requests failed than were attempted; attempts include the failures");
    }
    if (failed != null) {
      attempts = attempts == null && ok != null ? Long.valueOf(ok + failed) : attempts;
      ok = ok == null && attempts != null ? Long.valueOf(attempts - failed) : ok;
    }
    Double byRate = ToolFigures.times(fields.number(RATE), given.durationS());
    Long tokens =
        given.outputTokens() == null && byRate != null
            ? Long.valueOf(Math.round(byRate))
            : given.outputTokens();
    if (tokens == null
        && attempts == null
        && fields.raw(RATE) == null
        && given.latenciesMs().isEmpty()) {
      throw new BadInputException("the row has no figure; fill it in or delete it");
    }
    intake.accept(new RunDeclaration(run, contract, 0, false));
    intake.accept(
        new Totals(
            run,
            given.durationS(),
            attempts,
            ok,
            given.inputTokens(),
            tokens,
            given.latenciesMs(),
            0));
    figures.events(0).forEach(intake::accept);
  }

  private static @Nullable Double amount(Fields fields, String name) {
    Double number = fields.number(name);
    if (number != null && number < 0 && !name.startsWith("queue")) {
      throw fields.wrong(name, "at least 0");
    }
    return number;
  }
}
