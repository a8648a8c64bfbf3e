package dev.joulebook.cli.decisions;

import static dev.joulebook.ingest.config.Keys.refuse;
import static dev.joulebook.ingest.config.Keys.require;

import dev.joulebook.ingest.config.Range;
import dev.joulebook.ingest.config.Required;
import dev.joulebook.ingest.config.Values;
import dev.joulebook.model.BadInputException;
import dev.joulebook.model.Numbers;
import dev.joulebook.model.Words;
import dev.joulebook.model.contract.ContractKey;
import dev.joulebook.model.result.OperatingPoint;
import dev.joulebook.model.table.Column;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Reads a rule set. docs/decisions.md lists the kinds of rule, and check_curve applies them. */
public final class RuleFile {
  private RuleFile() {}

  public static Map<String, Object> read(Path file) {
    return ConfigNumbers.reader(file)
        .choosing(Kind.class)
        .choosing(Severity.class)
        .choosing(Per.class)
        .choosing(Load.class)
        .checked(RuleSet.class);
  }

  enum Kind {
    POINTS,
    RANGE,
    ONE_OF,
    SAME,
    REGIONS,
    WITHIN_MAXIMUM,
    DATASET_PASSES,
    ACCURACY,
    ACCURACY_COVERAGE,
    OFFLINE,
    OFFLINE_ORDERING,
    MANUAL;

    boolean isAny(Kind... kinds) {
      return List.of(kinds).contains(this);
    }

    /** Whether it judges all of a curve's points together, so that none can be left out. */
    boolean judgesRegions() {
      return isAny(REGIONS, ACCURACY_COVERAGE, OFFLINE, OFFLINE_ORDERING);
    }
  }

  enum Severity {
    FAIL,
    WARN
  }

  enum Per {
    CONFIG,
    REGION,
    RUN,
    MEAN
  }

  enum Load {
    CLOSED,
    OPEN,
    TRACE,
    OFFLINE
  }

  record RuleSet(
      @Required String name,
      @Required String version,
      @Nullable String title,
      @Nullable Regions regions,
      @Required List<Rule> rules) {
    RuleSet {
      if (rules.isEmpty()) {
        throw new BadInputException("rules is empty; list at least one");
      }
      for (int i = 0; i < rules.size(); i++) {
        if (regions == null && rules.get(i).needsRegions()) {
          throw new BadInputException(
                  "this rule needs the set to have regions, such as `regions: {lowest_end: 32}`")
              .at("entry " + (i + 1) + " of rules");
        }
      }
    }
  }

  record Regions(@Required @Range(least = 1) Long lowestEnd, @Nullable Boolean endsAtLowestPoint) {
    Regions {
      endsAtLowestPoint = Boolean.TRUE.equals(endsAtLowestPoint);
    }
  }

  record Rule(
      @Required String rule,
      @Nullable String onlyScenario,
      @Nullable String exceptScenario,
      @Nullable Severity severity,
      @Required Kind kind,
      @Nullable Per per,
      @Nullable String why,
      @Range @Nullable Long aboveConcurrency,
      @Range(least = 1) @Nullable Long upToConcurrency,
      @Nullable Load exceptLoad,
      @Nullable Load onlyLoad,
      @Nullable String key,
      @Range(least = -1e15, most = 1e15) @Nullable Double least,
      @Range(least = -1e15, most = 1e15) @Nullable Double most,
      @Nullable Values values,
      @Nullable Boolean whole,
      @Nullable Boolean completed) {
    Rule {
      allowIf(kind == Kind.ACCURACY, "per", per);
      allowIf(kind == Kind.MANUAL, "why", why);
      if (kind == Kind.MANUAL || kind.judgesRegions() || per == Per.MEAN) {
        refuse("above_concurrency", aboveConcurrency);
        refuse("up_to_concurrency", upToConcurrency);
        refuse("except_load", exceptLoad);
        refuse("only_load", onlyLoad);
      }
      requireIf(kind.isAny(Kind.RANGE, Kind.ONE_OF, Kind.SAME), "key", key);
      if (key != null) {
        requireKnown(key);
      }
      requireIf(kind == Kind.ONE_OF, "values", values);
      if (!kind.isAny(Kind.POINTS, Kind.RANGE, Kind.OFFLINE)) {
        requirePositiveIf(kind.isAny(Kind.DATASET_PASSES, Kind.OFFLINE_ORDERING), "least", least);
        requirePositiveIf(kind == Kind.WITHIN_MAXIMUM, "most", most);
      } else if (least == null ? most == null : most != null && least > most) {
        throw new BadInputException("give least, most or both, with least no higher than most");
      }
      if (kind == Kind.DATASET_PASSES) {
        whole = Boolean.TRUE.equals(whole);
        completed = Boolean.TRUE.equals(completed);
      } else {
        refuse("whole", whole);
        refuse("completed", completed);
      }
    }

    boolean needsRegions() {
      return kind.judgesRegions()
          || kind == Kind.WITHIN_MAXIMUM
          || per == Per.REGION
          || per == Per.MEAN;
    }
  }

  private static void allowIf(boolean applies, String key, @Nullable Object value) {
    if (!applies) {
      refuse(key, value);
    }
  }

  private static void requireIf(boolean applies, String key, @Nullable Object value) {
    allowIf(applies, key, value);
    if (applies) {
      require(key, value);
    }
  }

  private static void requirePositiveIf(boolean applies, String key, @Nullable Double value) {
    requireIf(applies, key, value);
    if (value != null && value < ConfigNumbers.POSITIVE) {
      throw new BadInputException(key + " is " + Numbers.rounded(value) + "; it must be above 0");
    }
  }

  /** A contract key, a column of operating_points, issue_span_s, or a tag as tags.NAME. */
  private static void requireKnown(String typed) {
    List<String> keys =
        new ArrayList<>(Arrays.stream(ContractKey.values()).map(ContractKey::label).toList());
    for (Column figure : Column.of(OperatingPoint.class)) {
      keys.addAll(
          figure.children().isEmpty()
              ? List.of(figure.name())
              : figure.children().stream()
                  .map(statistic -> figure.name() + "_" + statistic.name())
                  .toList());
    }
    keys.add("issue_span_s");
    if (!keys.contains(typed) && !typed.matches("tags\\..+")) {
      throw new BadInputException(
          "key %s is neither a contract key nor a column of operating_points; did you mean %s?"
              .formatted(Words.quote(typed), Words.nearest(typed, keys)));
    }
  }
}
