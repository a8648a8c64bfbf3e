package dev.joulebook.cli.decisions;

import static dev.joulebook.cli.decisions.ConfigNumbers.POSITIVE;
import static dev.joulebook.ingest.config.Keys.refuse;
import static dev.joulebook.ingest.config.Keys.require;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonValue;
import dev.joulebook.cli.decisions.ConfigNumbers.Share;
import dev.joulebook.dashboards.answers.Answer;
import dev.joulebook.dashboards.answers.Judging;
import dev.joulebook.dashboards.answers.PlanAnswer;
import dev.joulebook.dashboards.answers.RunSelection;
import dev.joulebook.ingest.config.ConfigReader;
import dev.joulebook.ingest.config.Range;
import dev.joulebook.ingest.config.Required;
import dev.joulebook.model.BadInputException;
import dev.joulebook.model.Fields;
import dev.joulebook.model.Numbers;
import dev.joulebook.model.Words;
import dev.joulebook.model.contract.Contract;
import dev.joulebook.model.contract.ContractKey;
import dev.joulebook.warehouse.Database;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads a plan. docs/decisions.md lists its keys, and capacity_plan has their defaults. */
public final class PlanFile {
  private PlanFile() {}

  static Answer answer(Database database, Path file) {
    return PlanAnswer.of(
        database,
        "Plan " + file.getFileName(),
        read(file, name -> RunSelection.curveNamed(database, name)));
  }

  /** {@code curves} gives the full name of a curve. */
  public static Map<String, Object> read(Path file, UnaryOperator<String> curves) {
    return read(ConfigNumbers.reader(file), curves);
  }

  static Map<String, Object> read(ConfigReader reader, UnaryOperator<String> curves) {
    return reader
        .choosing(Scenario.class)
        .choosing(Unit.class)
        .choosing(Risk.class)
        .reading(
            Curve.class, (given, key) -> new Curve(curves.apply(given.required(key, given::name))))
        .mapping(Limits.class, limits -> limits(limits.fields()))
        .mapping(Where.class, where -> new Where(conditions(where.fields(), RunSelection::runKey)))
        .mapping(
            Published.class,
            where -> new Published(conditions(where.fields(), RunSelection::publishedKey)))
        .checked(Plan.class);
  }

  enum Scenario {
    INTERACTIVE,
    SERVER,
    OFFLINE
  }

  enum Unit {
    TOKENS_PER_S,
    TASKS_PER_S,
    USERS
  }

  enum Risk {
    LOW,
    MEDIUM,
    HIGH
  }

  record Plan(
      @Required String currency,
      @Share @Nullable Double tieBand,
      @Range(least = POSITIVE) @Nullable Double horizonMonths,
      @Required Workload workload,
      @Required Demand demand,
      @Required List<Candidate> candidates) {
    Plan {
      currency =
          requireNonNull(
              Contract.EMPTY.with(ContractKey.CURRENCY, currency).text(ContractKey.CURRENCY));
      Set<String> names = new HashSet<>();
      for (Candidate candidate : candidates) {
        if (!names.add(candidate.name())) {
          throw new BadInputException(
              "two candidates are named " + Words.quote(candidate.name()) + "; rename one");
        }
      }
      if (candidates.stream().filter(each -> Boolean.TRUE.equals(each.current())).count() != 1) {
        throw new BadInputException("mark exactly one candidate with `current: true`");
      }
    }
  }

  record Workload(
      @Nullable Scenario scenario,
      @Range(least = POSITIVE) @Nullable Double timeoutS,
      @Range(least = 1, most = 1e6) @Nullable Double requestsPerTask,
      @Nullable Limits slo,
      @Range(least = POSITIVE) @Nullable Double inputTokens,
      @Range(least = POSITIVE) @Nullable Double outputTokens,
      @Nullable List<MixPart> mix,
      @Nullable Boolean sameLengths) {
    Workload {
      if (scenario != Scenario.OFFLINE && slo == null) {
        throw new BadInputException(
            "slo is missing; give limits such as {ttft_ms: 500}, or `scenario: offline`");
      }
      if (mix == null) {
        require("input_tokens", inputTokens);
        require("output_tokens", outputTokens);
      } else {
        refuse("input_tokens", inputTokens);
        refuse("output_tokens", outputTokens);
        double total = mix.stream().mapToDouble(MixPart::share).sum();
        // Thirds, typed as 33% each, may pass.
        if (Math.abs(total - 1) > 0.015) {
          throw new BadInputException(
              "the shares of mix add up to " + Numbers.rounded(100 * total) + "%; make them 100%");
        }
      }
    }
  }

  record MixPart(
      @Nullable String name,
      @Required @Share Double share,
      @Required @Range(least = POSITIVE) Double inputTokens,
      @Required @Range(least = POSITIVE) Double outputTokens) {}

  record Demand(
      @Nullable Unit unit,
      @Required @Range(least = POSITIVE) Double mean,
      @Required @Range(least = POSITIVE) Double peak,
      @Share(most = 1000) @Nullable Double growth,
      @Share(most = 0.99) @Nullable Double headroom,
      @Range @Nullable Long spareReplicas,
      @Range @Nullable Double coldStartS,
      @Range @Nullable Double coldStartsPerMonth,
      @JsonProperty("tokens_per_s_per_user") @Range(least = POSITIVE)
          @Nullable Double tokensPerSPerUser) {
    Demand {
      if (unit != Unit.USERS) {
        refuse("tokens_per_s_per_user", tokensPerSPerUser);
      }
      if (coldStartsPerMonth != null) {
        require("cold_start_s", coldStartS);
      }
      if (mean > peak) {
        throw new BadInputException("mean is above peak; correct one of them");
      }
    }
  }

  record Candidate(
      @Nullable Boolean current,
      @Range @Nullable Double outageCost,
      @Range @Nullable Double migrationCost,
      @Nullable Risk risk,
      @Required String name,
      @Nullable Curve curve,
      @Nullable Where where,
      @Nullable Published published,
      @Nullable Stated stated,
      @Nullable Api api,
      @Range(least = 1) @Nullable Long acceleratorsPerReplica,
      @Range @Nullable Double acceleratorHourPrice,
      @Nullable Owned owned) {
    Candidate {
      current = Boolean.TRUE.equals(current);
      requireOne("curve, published, stated, api", Stream.of(curve, published, stated, api));
      if (curve == null) {
        refuse("where", where);
      }
      if (stated != null) {
        require("accelerators_per_replica", acceleratorsPerReplica);
      }
      if (api == null) {
        requireOne("accelerator_hour_price, owned", Stream.of(acceleratorHourPrice, owned));
      } else {
        refuse("accelerators_per_replica", acceleratorsPerReplica);
        refuse("accelerator_hour_price", acceleratorHourPrice);
        refuse("owned", owned);
      }
      if (current && owned != null) {
        require("owned: accelerators_on_hand", owned.acceleratorsOnHand());
      }
    }
  }

  record Stated(
      @Required @Range(least = POSITIVE) Double ratePerAccelerator,
      @Nullable String model,
      @Nullable String accelerator,
      @Nullable String engine) {}

  record Api(
      @Required @Range Double inputPricePerMillion,
      @Required @Range Double outputPricePerMillion,
      @Nullable String model,
      @Share(least = 0.01) @Nullable Double usefulShare) {}

  record Owned(
      @Required @Range Double purchasePrice,
      @Required @Range Double kwhPrice,
      @Required @Range(least = POSITIVE) Double depreciationMonths,
      @Range(least = POSITIVE) @Nullable Double powerBudgetKw,
      @Range(least = POSITIVE) @Nullable Double wattsPerAccelerator,
      @Range(least = 1, most = 10) @Nullable Double pue,
      @Range @Nullable Long acceleratorsOnHand) {}

  record Curve(@JsonValue String fullName) {}

  record Limits(@JsonValue Map<String, Double> byName) {}

  record Where(@JsonValue Map<String, List<String>> conditions) {}

  record Published(@JsonValue Map<String, List<String>> conditions) {
    Published {
      if (!conditions.containsKey("model")) {
        throw new BadInputException(
            "model is missing; results of different models cannot be ranked");
      }
    }
  }

  private static void requireOne(String keys, Stream<?> values) {
    if (values.filter(Objects::nonNull).count() != 1) {
      throw new BadInputException("give exactly one of " + keys);
    }
  }

  private static Limits limits(Fields given) {
    Map<String, Double> limits = new LinkedHashMap<>();
    for (String name : given.names()) {
      String text = given.required(name, given::name);
      Judging.addLimit(
          limits,
          name,
          Judging.limitName(name).equals("attainment")
              ? ConfigNumbers.fraction(name, text)
              : ConfigNumbers.decimal(name, text));
    }
    return new Limits(limits);
  }

  private static Map<String, List<String>> conditions(
      Fields where, UnaryOperator<String> spelling) {
    RunSelection choice = RunSelection.ALL;
    for (String key : where.names()) {
      // A single value may hold commas, so only a YAML list is a list.
      choice =
          choice.and(
              spelling.apply(key),
              where.raw(key) instanceof List
                  ? where.required(key, where::list)
                  : List.of(where.required(key, where::name)));
    }
    return choice.conditions();
  }
}
