package dev.joulebook.dashboards.answers;

import static java.util.Objects.requireNonNullElse;

import dev.joulebook.dashboards.labels.CurveLabels;
import dev.joulebook.model.BadInputException;
import dev.joulebook.model.Json;
import dev.joulebook.model.Words;
import dev.joulebook.warehouse.Database;
import dev.joulebook.warehouse.Rows;
import dev.joulebook.warehouse.decisions.MacroCall;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A curve's points, and the best of them. */
public final class CurveAnswer {
  /** The published meanings of per-user speed. */
  public enum Speed {
    SYSTEM("", "output tokens/s divided by the users (MLPerf Endpoints v0.7)"),
    TPOT_P50("_tpot_p50", "1000 / TPOT p50 (what v0.7 submissions store)"),
    TPOT_P90("_tpot_p90", "1000 / TPOT p90 (MLPerf Endpoints v1.0)");

    private final String figure;
    private final String meaning;

    Speed(String suffix, String meaning) {
      figure = "tokens_per_s_per_user" + suffix;
      this.meaning = meaning;
    }

    public static Speed named(String name) {
      return Arrays.stream(values())
          .filter(speed -> speed.label().equalsIgnoreCase(name.replace('_', '-')))
          .findAny()
          .orElseThrow(
              () ->
                  new BadInputException(
                      "the speed "
                          + Words.quote(name)
                          + " is unknown; use system, tpot-p50 or tpot-p90"));
    }

    String label() {
      return Words.label(this).replace('_', '-');
    }
  }

  /**
   * How a curve is drawn.
   *
   * @param axis the contract key to go along; null for load
   * @param hostWatts power to assume outside the accelerators, as a what-if
   * @param prices of an hour of each kind of accelerator, as a what-if
   */
  public record Options(
      Judging judging,
      @Nullable String axis,
      Speed speed,
      @Nullable Double hostWatts,
      Map<String, Double> prices) {
    public Options(
        Judging judging, @Nullable String axis, Speed speed, @Nullable Double hostWatts) {
      this(judging, axis, speed, hostWatts, Map.of());
    }

    public static final Options PLAIN = new Options(Judging.AS_DECLARED, null, Speed.SYSTEM, null);
  }

  private final Options options;
  private final AnsweredQuery points;
  private final AnsweredQuery winners;
  private final String boundary;
  private final CurveLabels labels;

  private CurveAnswer(Database database, RunSelection choice, Options options) {
    this.options = options;
    Function<String, MacroCall> call =
        macro ->
            options
                .judging()
                .applyTo(MacroCall.of(macro, choice.conditions()))
                .with("axis", options.axis())
                .with("speed", options.speed() == Speed.SYSTEM ? null : options.speed().label())
                .with("host_watts", options.hostWatts())
                .with("prices", options.prices().isEmpty() ? null : options.prices());
    AnsweredQuery measured =
        AnsweredQuery.keptAs("_shown_points", database, call.apply("curve_points").query());
    if (measured.all().isEmpty()) {
      choice.requireRuns(database);
    }
    labels = CurveLabels.along(options.axis(), measured.rows().named());
    points = measured.labelled(labels::full);
    winners =
        AnsweredQuery.byWayOf(
                MacroCall.of("_winners_among", "_shown_points")
                    .with("host_watts", options.hostWatts()),
                database,
                call.apply("curve_winners"))
            .labelled(labels::full);
    boundary = String.join("", points.distinct("boundary"));
  }

  public static Answer of(Database database, RunSelection choice, Options options) {
    CurveAnswer curve = new CurveAnswer(database, choice, options);
    curve.requireWhatWasAskedFor();
    return CurveExplanation.addTo(curve.measured(), curve.labels, database, options);
  }

  private Answer measured() {
    CurveTables tables = new CurveTables(points, winners, options.speed().figure, boundary, labels);
    Answer.Part all = points.part("points", "Points", tables.table());
    return new Answer(
        Legend.under(
            Legend.subject(labels) + ", along " + requireNonNullElse(options.axis(), "load"),
            labels),
        List.of(
            all.showing("curves", "Curves", Legend.differences(labels)),
            all,
            all.showing("repetitions", "Repetitions", tables.spreads()),
            winners.part("winners", "Best measured points", tables.podium())),
        "points",
        best().verdict(),
        notes(),
        false);
  }

  /** Every curve in a line; the only one in full. */
  public static Answer ofAll(Database database, Options options) {
    RunSelection.ALL.requireRuns(database);
    AnsweredQuery curves =
        AnsweredQuery.of(
            database,
            """
        SELECT curve, count(*) AS points, sum(repetitions)::BIGINT AS runs, max(output_tokens_per_s_mean) AS peak_output_tokens_per_s, \
        bool_or(simulated) AS simulated FROM curves GROUP BY curve ORDER BY curve""");
    if (curves.all().size() == 1) {
      return of(database, RunSelection.curve(curves.distinct("curve").get(0)), options);
    }
    if (!options.equals(Options.PLAIN)) {
      throw new BadInputException(
          "there are several curves, so name one: " + Words.some(curves.distinct("curve")));
    }
    CurveLabels labels = CurveLabels.ofCurves(database, curves.distinct("curve"));
    AnsweredQuery labelled = curves.labelled(row -> labels.curve(new Row(row).text("curve")));
    Rows shown =
        new Columns()
            .add("curve", "label")
            .same("points", "runs")
            .add("peak tokens/s", "peak_output_tokens_per_s")
            .add("note", row -> row.is("simulated") ? "simulated" : "")
            .over(labelled.all());
    return new Answer(
        Legend.under("Curves", labels),
        List.of(labelled.part("curves", "", shown)),
        "curves",
        "To see a curve, give words of it that no other has all of. --format csv has the stored names.",
        List.of(),
        false);
  }

  private void requireWhatWasAskedFor() {
    String axis = options.axis();
    if (axis != null
        && points.distinct("setup").stream()
            .noneMatch(setup -> Json.readObject(setup).containsKey(axis))) {
      throw new BadInputException(
          "none of these runs has %1$s; set it with amend, or go along another key"
              .formatted(axis));
    }
    if (options.judging().boundary() != null && boundary.isEmpty()) {
      throw new BadInputException(
          "none of these runs has energy at %s; they have %s"
              .formatted(
                  options.judging().boundary(),
                  points.distinct("boundaries").isEmpty()
                      ? "none at all"
                      : Words.some(points.distinct("boundaries"))));
    }
    if (options.hostWatts() != null && !isInsideHost()) {
      throw new BadInputException(
          "--host-watts adds to energy at gpu or module, and "
              + (boundary.isEmpty()
                  ? "these runs have no energy"
                  : "this is at " + boundary + "; add --boundary gpu"));
    }
  }

  private boolean isInsideHost() {
    return boundary.equals("gpu") || boundary.equals("module");
  }

  private WinnerWords best() {
    return new WinnerWords(points, winners, labels);
  }

  private List<String> notes() {
    List<String> notes = new ArrayList<>(options.judging().notes(points));
    notes.addAll(best().notes());
    if (!points.distinct(options.speed().figure + "_mean").isEmpty()) {
      notes.add(
          "Per-user speed is %s: %s.".formatted(options.speed().label(), options.speed().meaning));
    }
    if (isInsideHost()) {
      notes.add(
          "Energy at "
              + boundary
              + " leaves out the host, whose power favours faster points. "
              + (options.hostWatts() == null
                  ? "--host-watts shows that as a what-if."
                  : "The what-if assumes that power, is no measurement, and changes no cost."));
    }
    int unmetered = points.where(row -> !row.has("boundary")).size();
    if (!boundary.isEmpty() && unmetered > 0) {
      notes.add(
          "Without energy at %s, %s could not compete as most frugal."
              .formatted(boundary, Words.count(unmetered, "point")));
    }
    if (!points.where(row -> row.is("shared_meter")).isEmpty()) {
      notes.add("A point that shared its meter with another run cannot compete as most frugal.");
    }
    if (!winners.all().isEmpty()
        && winners.where("title", "cheapest").isEmpty()
        && !points
            .where(row -> row.is("meets_slo") && row.has("cost_per_million_useful_tokens_mean"))
            .isEmpty()) {
      notes.add("No point is named cheapest: the costs differ in currency, or in what they cover.");
    }
    List<String> mixed =
        Stream.of("model", "dataset", "workload", "load")
            .filter(key -> points.distinct(key).size() > 1)
            .toList();
    if (!mixed.isEmpty()) {
      notes.add(
          "These points differ in "
              + String.join(" and ", mixed)
              + ", so they did different work; narrow them with --where.");
    }

    return notes;
  }
}
