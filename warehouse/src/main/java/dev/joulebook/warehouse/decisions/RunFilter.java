package dev.joulebook.warehouse.decisions;

import static java.util.stream.Collectors.joining;

import dev.joulebook.model.BadInputException;
import dev.joulebook.model.contract.ContractKey;
import dev.joulebook.model.contract.ValueKind;
import dev.joulebook.warehouse.Database;
import dev.joulebook.warehouse.RowSink;
import dev.joulebook.warehouse.query.Sql;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Chooses runs by conditions on the columns of the {@code runs} view. */
public final class RunFilter {
  private static final Pattern KEY_IS_VALUE = Pattern.compile("([\\p{L}\\w.-]+)=([^'=<>]+)");
  private static final Pattern SQL_WORD = Pattern.compile("(?i) (and|or) ");

  private static final Set<String> OWN_COLUMNS = Set.of("run", "revision", "state");

  private RunFilter() {}

  /** The runs that meet every condition: SQL, or {@code key=value} as {@code --set} has it. */
  public static List<String> where(Database database, List<String> conditions) {
    String all =
        conditions.stream()
            .map(condition -> "(" + sql(condition, database) + "\n)")
            .collect(joining(" AND "));
    List<String> runs = new ArrayList<>();
    try {
      database.ask(
          "SELECT run FROM runs WHERE " + all + " ORDER BY run",
          new RowSink() {
            @Override
            public void start(List<String> columns) {}

            @Override
            public void row(List<? extends @Nullable Object> values) {
              runs.add(String.valueOf(values.get(0)));
            }

            @Override
            public void end() {}
          });
    } catch (BadInputException notSql) {
      throw new BadInputException(
          "--where is no condition on the runs view, such as \"engine IS NULL\" or source=vllm: "
              + notSql.reason());
    }
    if (runs.isEmpty()) {
      throw new BadInputException(
          "no run meets --where; try the condition with: joulebook sql \"FROM runs WHERE ...\"");
    }
    return runs;
  }

  private static String sql(String condition, Database database) {
    Matcher plain = KEY_IS_VALUE.matcher(condition.strip());
    if (!plain.matches() || SQL_WORD.matcher(condition).find()) {
      return condition;
    }
    if (ContractKey.find(plain.group(1)).isEmpty() && !OWN_COLUMNS.contains(plain.group(1))) {
      Optional<String> param = StoredParams.in(database).find(plain.group(1));
      if (param.isPresent()) {
        return "params[%s] = %s"
            .formatted(Sql.literal(param.get()), Sql.literal(plain.group(2).strip()));
      }
    }
    if (!plain.group(1).matches("\\w+")) {
      return condition;
    }
    String column = "\"" + plain.group(1) + "\"";
    boolean list =
        Arrays.stream(ContractKey.values())
            .anyMatch(
                key ->
                    key.kind() == ValueKind.LIST && key.label().equalsIgnoreCase(plain.group(1)));
    return (list ? "list_contains(%s, %s)" : "%s = %s")
        .formatted(column, Sql.literal(plain.group(2).strip()));
  }
}
