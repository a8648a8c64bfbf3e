package dev.joulebook.dashboards.answers;

import dev.joulebook.model.BadInputException;
import dev.joulebook.model.Words;
import dev.joulebook.warehouse.Database;
import dev.joulebook.warehouse.Rows;
import dev.joulebook.warehouse.query.Sql;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What production services delivered over some hours, and what that cost. */
public final class ServiceAnswer {
  /** The columns of a summary that divide its cost, each in words. */
  public static final Map<String, String> SPENT_ON = Collections.unmodifiableMap(spentOn());

  private ServiceAnswer() {}

  private static Map<String, String> spentOn() {
    Map<String, String> uses = new LinkedHashMap<>();
    uses.put("useful_cost", "useful work");
    uses.put("idle_cost", "idle minutes");
    uses.put("late_cost", "late answers");
    uses.put("failed_cost", "failed tasks");
    uses.put("retried_cost", "retried attempts");
    uses.put("unjudged_cost", "work that cannot be judged");
    return uses;
  }

  /** The name, if there is such a service; else an error that names the nearest. */
  public static String require(Database database, String name) {
    List<String> names =
        AnsweredQuery.of(
                database,
                "SELECT service FROM _service_hours UNION SELECT service FROM _services UNION SELECT payer.service FROM _ledger_lines")
            .distinct("service");
    if (names.contains(name)) {
      return name;
    }
    throw new BadInputException(
        "there is no service %s; %s"
            .formatted(
                Words.quote(name),
                names.isEmpty()
                    ? "docs/services.md says how to send its calls"
                    : "did you mean %s? `joulebook service` lists them"
                        .formatted(Words.nearest(name, names))));
  }

  /** A row for each service. */
  public static Answer ofAll(Database database, ServiceHours hours) {
    AnsweredQuery summary =
        AnsweredQuery.of(database, withTails(hours, hours.call("service_latencies"), "true"));
    Rows shown =
        new Columns()
            .same("service")
            .add("calls", row -> row.formatted("%,.0f", "attempts", 1))
            .add("successes", row -> share(row.number("successful_tasks"), row.number("tasks")))
            .add("TTFT p95 ms", "ttft_p95_ms")
            .add("E2E p95 ms", "e2e_p95_ms")
            .add("Wh/success", "wh_per_successful_task")
            .add("at", "energy_boundary")
            .add("cost/M useful", "cost_per_million_useful_tokens")
            .add("total cost", row -> row.formatted("%,.2f", "total_cost", 1))
            .add("idle", row -> share(row.number("idle_cost"), row.number("total_cost")))
            .same("currency")
            .over(summary.all());
    return new Answer(
        "Services, " + hours,
        List.of(summary.part("summary", "", shown)),
        "summary",
        summary.all().isEmpty()
            ? "No service has calls or hardware in these hours; docs/services.md says how to send calls."
            : "`joulebook service NAME` says where a service's money went.",
        Stream.concat(
                flags(database, hours, "true", true).stream(),
                summary.where(row -> row.is("simulated")).stream()
                    .map(
                        row ->
                            "%s is simulated; base no decision on it."
                                .formatted(row.text("service"))))
            .toList(),
        false);
  }

  public static Answer of(Database database, String service, ServiceHours hours) {
    String own = "service = " + Sql.literal(service);
    String latencies =
        "%s WHERE %s ORDER BY list_position(['ttft', 'tpot', 'e2e', 'task'], latency)"
            .formatted(hours.call("service_latencies"), own);
    AnsweredQuery tails = AnsweredQuery.keptAs("_shown_latencies", database, latencies);
    AnsweredQuery summary =
        AnsweredQuery.of(database, withTails(hours, "FROM _shown_latencies", own))
            .knownAs(withTails(hours, latencies, own));
    String title = "Service %s, %s".formatted(service, hours);
    if (summary.all().isEmpty()) {
      return new Answer(
          title,
          List.of(summary.part("summary", "", table(List.of()))),
          "summary",
          "It has neither calls nor hardware in these hours; choose others with --from and --to.",
          List.of(),
          false);
    }
    Row total = summary.all().get(0);
    List<Answer.Part> parts = new ArrayList<>();
    parts.add(summary.part("summary", "", figures(total)));
    parts.add(
        tails.part(
            "latencies",
            "Latencies of ok calls, in ms",
            new Columns()
                .same("latency")
                .add("p50", "p50_ms")
                .add("p95", "p95_ms")
                .add("p99", "p99_ms")
                .add("p99.9", "p999_ms")
                .over(tails.all())));
    parts.add(summary.part("spending", "Where the money went (an allocation)", spending(total)));
    List<String> notes = new ArrayList<>(flags(database, hours, own, false));
    List<Row> terms =
        AnsweredQuery.of(
                database,
                "FROM services WHERE %s AND valid_from < '%s' ORDER BY valid_from DESC LIMIT 1"
                    .formatted(own, hours.to()))
            .all();
    Map<String, Object> slo = terms.isEmpty() ? Map.of() : slo(terms.get(0));
    if (slo.isEmpty()) {
      notes.add(
          "It has no SLO, so every answered call is a success; import a service event with limits such as slo_ttft_ms.");
    }
    if (total.has("total_cost") || total.has("energy_wh")) {
      notes.addAll(weights(database, hours, own));
    }
    String verdict = verdict(total);
    if (!terms.isEmpty() && terms.get(0).has("curve")) {
      BenchmarkGap gap =
          new BenchmarkGap(database, service, hours, total, terms.get(0).text("curve"), slo);
      parts.addAll(gap.parts());
      notes.addAll(gap.notes());
      verdict += gap.verdict();
    }
    if (total.is("simulated")) {
      notes.add("Simulated data is in these figures; base no decision on it.");
    }
    return new Answer(title, parts, "summary", verdict, notes, false);
  }

  private static String withTails(ServiceHours hours, String latencies, String condition) {
    String tails =
        Stream.of("ttft", "tpot", "e2e")
            .flatMap(
                latency ->
                    Stream.of("p50", "p95", "p99")
                        .map(
                            p ->
                                "max(%2$s_ms) FILTER (latency = '%1$s') AS %1$s_%2$s_ms"
                                    .formatted(latency, p)))
            .collect(Collectors.joining(", "));
    return "%s LEFT JOIN (SELECT service, %s FROM (%s) GROUP BY service) USING (service) WHERE %s ORDER BY service"
        .formatted(hours.call("service_summary"), tails, latencies, condition);
  }

  private static Map<String, Object> slo(Row terms) {
    Map<String, Object> limits = new LinkedHashMap<>();
    for (String limit :
        List.of("ttft_ms", "tpot_ms", "e2e_ms", "task_ms", "tokens_per_s_per_user", "attainment")) {
      if (terms.has("slo_" + limit)) {
        limits.put(limit, terms.number("slo_" + limit));
      }
    }
    return limits;
  }

  private static Rows figures(Row total) {
    String currency = total.framed(" ", "currency", "");
    return table(
        List.of("figure", "value"),
        List.of("calls", total.formatted("%,.0f", "attempts", 1)),
        List.of("tasks", total.formatted("%,.0f", "tasks", 1)),
        List.of(
            "successful tasks",
            total.has("successful_tasks")
                ? "%s (%s)"
                    .formatted(
                        total.formatted("%,.0f", "successful_tasks", 1),
                        share(total.number("successful_tasks"), total.number("tasks")))
                : Row.UNKNOWN),
        List.of("output tokens", total.formatted("%,.0f", "output_tokens", 1)),
        List.of("useful tokens", total.formatted("%,.0f", "useful_tokens", 1)),
        List.of("accelerator-hours", total.text("accelerator_hours")),
        List.of(
            "kWh" + total.framed(" at ", "energy_boundary", ""),
            total.formatted("%,.3f", "energy_wh", 1e-3)),
        List.of("Wh per successful task", total.text("wh_per_successful_task")),
        List.of(
            "total cost",
            total.has("total_cost")
                ? total.formatted("%,.2f", "total_cost", 1) + currency
                : Row.UNKNOWN),
        List.of(
            "cost per million useful tokens",
            total.has("cost_per_million_useful_tokens")
                ? total.text("cost_per_million_useful_tokens") + currency
                : Row.UNKNOWN));
  }

  private static Rows spending(Row total) {
    List<List<@Nullable Object>> rows = new ArrayList<>();
    SPENT_ON.forEach(
        (column, words) -> {
          if (total.has(column) && (!column.equals("unjudged_cost") || total.number(column) != 0)) {
            rows.add(
                List.of(
                    words,
                    total.formatted("%,.2f", column, 1),
                    share(total.number(column), total.number("total_cost"))));
          }
        });
    return new Rows(List.of("spent on", total.text("currency"), "share"), rows);
  }

  private static String verdict(Row total) {
    List<String> sentences = new ArrayList<>();
    if (total.has("wh_per_successful_task")) {
      sentences.add(
          "A successful task took %s Wh at the %s boundary."
              .formatted(total.text("wh_per_successful_task"), total.text("energy_boundary")));
    }
    if (total.has("cost_per_million_useful_tokens")) {
      sentences.add(
          "A million useful tokens cost %s %s."
              .formatted(total.text("cost_per_million_useful_tokens"), total.text("currency")));
    }
    if (total.has("seen_share") && total.number("seen_share") < 0.995) {
      sentences.add(
          "The calls hold %s of the tokens that its server counted."
              .formatted(share(total.number("seen_share"), 1)));
    }
    return !sentences.isEmpty()
        ? String.join(" ", sentences)
        : total.number("attempts") == 0
            ? "It had no calls in these hours."
            : total.number("successful_tasks") == 0
                ? "No task succeeded, so there is no energy or cost per success."
                : "There is no energy or cost per success; the notes say why.";
  }

  private static List<String> weights(Database database, ServiceHours hours, String own) {
    return AnsweredQuery.of(
            database,
            "SELECT weights.*, min(hour) AS since FROM (%s) WHERE %s GROUP BY ALL ORDER BY since DESC LIMIT 3"
                .formatted(hours.call("_busy_hours"), own))
        .all()
        .stream()
        .map(
            row ->
                "Minutes are shared by %s weights: %s for input, %s for cached input and %s for output%s."
                    .formatted(
                        row.text("basis"),
                        row.text("input"),
                        row.text("cached"),
                        row.text("output"),
                        row.is("basis", "assumed") ? "; joulebook calibrate fits them" : ""))
        .toList();
  }

  private static List<String> flags(
      Database database, ServiceHours hours, String condition, boolean named) {
    String query =
        "SELECT code, message, count(*) AS hours, list(DISTINCT service ORDER BY service) AS services FROM (%s) WHERE %s GROUP BY ALL ORDER BY code";
    return AnsweredQuery.of(database, query.formatted(hours.call("_service_flags"), condition))
        .all()
        .stream()
        .map(
            row ->
                "%s in %s%s: %s"
                    .formatted(
                        row.text("code"),
                        Words.count((long) row.number("hours"), "hour"),
                        named ? " of " + Words.some(row.list("services")) : "",
                        row.text("message")))
        .toList();
  }

  /** Never rounded up to all. */
  static String share(double part, double whole) {
    return whole > 0 && !Double.isNaN(part)
        ? String.format(
            Locale.ROOT,
            "%.1f%%",
            part < whole * (1 - 1e-9) ? Math.min(99.9, 100 * part / whole) : 100 * part / whole)
        : Row.UNKNOWN;
  }

  @SafeVarargs
  private static Rows table(List<String> headings, List<String>... lines) {
    List<List<@Nullable Object>> rows = new ArrayList<>();
    for (List<String> line : lines) {
      rows.add(new ArrayList<>(line));
    }
    return new Rows(headings, rows);
  }
}
