package dev.joulebook.cli.decisions;

import dev.joulebook.dashboards.answers.Answer;
import dev.joulebook.dashboards.answers.PlanAnswer;
import dev.joulebook.dashboards.answers.RunSelection;
import dev.joulebook.ingest.config.ConfigReader;
import dev.joulebook.ingest.text.Tree;
import dev.joulebook.model.BadInputException;
import dev.joulebook.model.Numbers;
import dev.joulebook.model.Times;
import dev.joulebook.model.event.Service;
import dev.joulebook.warehouse.Database;
import dev.joulebook.warehouse.history.Demand;
import dev.joulebook.warehouse.history.ServicePeriod;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A plan whose demand and workload are those of a service's history. */
final class ServicePlan {
  private static final double NOTABLE_CACHED_SHARE = 0.1;

  private final Database database;
  private final ServicePeriod period;
  private final Demand demand;

  ServicePlan(Database database, ServicePeriod period) {
    this.database = database;
    this.period = period;
    demand = Demand.of(database, period);
  }

  Answer answer(Path file) {
    ConfigReader reader = ConfigNumbers.reader(file);
    Map<String, @Nullable Object> wanted = section(reader, "demand");
    wanted.remove("tokens_per_s_per_user");
    wanted.putAll(
        Map.of(
            "unit",
            "tokens_per_s",
            "mean",
            text(demand.meanTokensPerS()),
            "peak",
            text(demand.peakTokensPerS())));
    reader.override("demand", wanted);
    Map<String, @Nullable Object> workload = section(reader, "workload");
    workload.remove("mix");
    workload.putAll(
        Map.of(
            "input_tokens",
            text(demand.inputTokens()),
            "output_tokens",
            text(demand.outputTokens())));
    workload.putIfAbsent("same_lengths", "true");
    workload.computeIfAbsent("slo", unused -> slo());
    reader.override("workload", workload);
    Answer plan =
        PlanAnswer.of(
            database,
            "Plan %s for %s".formatted(file.getFileName(), period.service()),
            PlanFile.read(reader, name -> RunSelection.curveNamed(database, name)));
    return new Answer(
        plan.title(),
        plan.parts(),
        plan.main(),
        plan.verdict(),
        Stream.concat(notes(), plan.notes().stream()).toList(),
        plan.failed());
  }

  private Stream<String> notes() {
    String source =
        "From %s, %s made %s tokens/s on average and %s in its busiest five minutes, with %s tokens in and %s out a call."
            .formatted(
                period,
                period.service(),
                Numbers.rounded(demand.meanTokensPerS()),
                Numbers.rounded(demand.peakTokensPerS()),
                Numbers.rounded(Math.rint(demand.inputTokens())),
                Numbers.rounded(Math.rint(demand.outputTokens())));
    return demand.cachedShare() < NOTABLE_CACHED_SHARE
        ? Stream.of(source)
        : Stream.of(
            source,
            "%d%% of its input was cached. A benchmark without that, or an API's full input price, makes a candidate look dearer than it is."
                .formatted(Math.round(100 * demand.cachedShare())));
  }

  /** The limits that were in force at the period's end, by the names that a plan has for them. */
  private @Nullable Map<String, String> slo() {
    Map<String, String> limits = new LinkedHashMap<>();
    for (Service event : ServicePeriod.declarations(database, period.service())) {
      if (event.validFrom() < Times.nanos(period.to())) {
        limits.clear();
        limits.compute("ttft_ms", (name, none) -> limit(event.sloTtftMs()));
        limits.compute("tpot_ms", (name, none) -> limit(event.sloTpotMs()));
        limits.compute("e2e_ms", (name, none) -> limit(event.sloE2eMs()));
        limits.compute("task_ms", (name, none) -> limit(event.sloTaskMs()));
        limits.compute(
            "tokens_per_s_per_user", (name, none) -> limit(event.sloTokensPerSPerUser()));
        limits.compute("attainment", (name, none) -> limit(event.sloAttainment()));
      }
    }
    return limits.isEmpty() ? null : limits;
  }

  private static @Nullable String limit(@Nullable Double value) {
    return value == null ? null : text(value);
  }

  private static String text(double value) {
    return BigDecimal.valueOf(Math.max(ConfigNumbers.POSITIVE, value)).toPlainString();
  }

  private static Map<String, @Nullable Object> section(ConfigReader reader, String key) {
    Object given = reader.tree().values().get(key);
    if (given != null && Tree.mapping(given).isEmpty()) {
      throw new BadInputException(
          key + " must hold `key: value` lines; examples/plan.yaml shows how");
    }
    return new LinkedHashMap<>(Tree.mapping(given).orElse(Map.of()));
  }
}
