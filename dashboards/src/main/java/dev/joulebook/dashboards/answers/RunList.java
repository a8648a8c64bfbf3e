package dev.joulebook.dashboards.answers;

import dev.joulebook.model.BadInputException;
import dev.joulebook.model.Fields;
import dev.joulebook.model.Json;
import dev.joulebook.model.Words;
import dev.joulebook.model.contract.ContractKey;
import dev.joulebook.model.contract.Params;
import dev.joulebook.warehouse.Database;
import dev.joulebook.warehouse.Rows;
import dev.joulebook.warehouse.decisions.StoredParams;
import dev.joulebook.warehouse.query.Sql;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Which runs to list, and in what order.
 *
 * @param sort columns, each with "-" before it or ":desc" after it to descend
 * @param limit the first so many; without {@code sort}, the newest so many
 */
public record RunList(RunSelection where, List<String> sort, @Nullable Integer limit) {
  public static final RunList ALL = new RunList(RunSelection.ALL, List.of(), null);

  private static final String CHOSEN =
      """
      WITH flagged AS (SELECT run, list(code) AS flag FROM run_flags GROUP BY run),
      described AS (
        SELECT terms.*, json_merge_patch(to_json(terms), _param_keys(params), json_object('flag', flag)) AS facts
        FROM runs AS terms LEFT JOIN flagged USING (run)),
      chosen AS (FROM described WHERE _fits(facts, ?::JSON))
      """;

  private static final String EVERY = "WITH chosen AS (FROM runs WHERE ? IS NOT NULL)\n";

  /** Released columns keep their places, so those of the contract come last. */
  private static final String LISTED =
      """
      SELECT headline.*, chosen."load", chosen.config, chosen.power_cap_watts, chosen.params, chosen.accelerator,
        chosen.accelerators, chosen.system, chosen.precision, chosen.cache_state, chosen.curve
      FROM _headlines AS headline JOIN chosen USING (run)
      """;

  /** The table's headings, where they are not the columns' names. */
  private static final Map<String, String> HEADINGS =
      Map.of(
          "tokens/s", "output_tokens_per_s",
          "throughput", "output_tokens_per_s",
          "successes", "successful_tasks",
          "wh/success", "wh_per_successful_task",
          "energy", "wh_per_successful_task",
          "cost", "cost_per_million_useful_tokens");

  public RunList {
    if (limit != null && limit < 1) {
      throw new BadInputException("--limit must be at least 1");
    }
  }

  /** Like {@link RunSelection#runKeys}, with {@code state} and {@code flag}. */
  public static UnaryOperator<String> keys(Database database) {
    return typed -> {
      String key = typed.strip().toLowerCase(Locale.ROOT).replaceFirst("^flags$", "flag");
      return key.equals("state") || key.equals("flag")
          ? key
          : RunSelection.runKeys(database).apply(typed);
    };
  }

  /** Oldest first, unless sorted otherwise. An unknown value comes last in either direction. */
  public Rows rows(Database database) {
    String most = limit == null ? "" : " LIMIT " + limit;
    String query =
        sort.isEmpty()
            ? "FROM (%s ORDER BY headline.ran_at DESC NULLS LAST, run DESC%s) ORDER BY ran_at, run"
                .formatted(chosen() + LISTED, most)
            : "%s ORDER BY %s, headline.ran_at, run%s"
                .formatted(chosen() + LISTED, order(database), most);
    return database.query(query, Json.write(where.conditions()));
  }

  /** Whatever the limit. */
  public long count(Database database) {
    Fields row =
        database
            .query(chosen() + "SELECT count(*) AS runs FROM chosen", Json.write(where.conditions()))
            .named()
            .get(0);
    return row.required("runs", row::total);
  }

  private String chosen() {
    return where.conditions().isEmpty() ? EVERY : CHOSEN;
  }

  private String order(Database database) {
    List<String> figures = database.query("FROM _headlines LIMIT 0").columns();
    List<String> terms = new ArrayList<>();
    for (String typed : sort) {
      String key = typed.strip().replaceFirst("^[-+]", "").replaceFirst("(?i)[: ](asc|desc)$", "");
      boolean down = typed.strip().matches("(?is)-.*|.*[: ]desc");
      values(key, figures, database)
          .forEach(value -> terms.add(value + (down ? " DESC" : "") + " NULLS LAST"));
    }
    return String.join(", ", terms);
  }

  private static List<String> values(String key, List<String> figures, Database database) {
    String spelled = key.toLowerCase(Locale.ROOT).replaceAll("[ -]", "_");
    String name = HEADINGS.getOrDefault(spelled, spelled);
    if (name.equals("load")) {
      return List.of("chosen.\"load\"", "chosen.rate_per_s", "chosen.concurrency");
    } else if (figures.contains(name)) {
      return List.of("headline.\"" + name + "\"");
    } else if (ContractKey.find(name).isPresent()) {
      return List.of("chosen.\"" + name + "\"");
    }
    StoredParams params = StoredParams.in(database);
    List<String> known =
        Stream.of(figures, Params.takenNames(), params.names())
            .flatMap(Collection::stream)
            .toList();
    String param =
        params
            .find(key)
            .orElseThrow(
                () ->
                    new BadInputException(
                        "--sort %s is no column, contract key or param; did you mean %s?"
                            .formatted(Words.quote(key), Words.nearest(key, known))));
    // Params are text, and 64 must come before 128.
    String value = "chosen.params[" + Sql.literal(param) + "]";
    return List.of("try_cast(" + value + " AS DOUBLE)", value);
  }
}
