package dev.joulebook.dashboards.answers;

import dev.joulebook.model.Numbers;
import dev.joulebook.model.Words;
import dev.joulebook.model.result.ServiceHour;
import dev.joulebook.warehouse.Rows;
import dev.joulebook.warehouse.calibration.Calibration;
import dev.joulebook.warehouse.calibration.TokenFit;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** A service's fitted weights, how well they predict its power, and the prices that follow. */
public final class CalibrationAnswer {
  private static final List<String> COLUMNS =
      List.of(
          "service",
          "token",
          "joules_per_token",
          "doubt_joules",
          "fitted",
          "weight_in_use",
          "weights_in_use",
          "currency",
          "break_even_per_million",
          "idle_watts",
          "energy_boundary",
          "held_out_error",
          "plain_tokens_error");

  private CalibrationAnswer() {}

  /** {@code applied} says that the weights have been stored. */
  public static Answer of(Calibration calibration, boolean applied) {
    Rows rows = rows(calibration);
    List<Row> all = rows.named().stream().map(Row::new).toList();
    double input = calibration.fit().input().value();
    Rows shown =
        new Columns()
            .same("token")
            .add("J per token", "joules_per_token")
            .add(
                "give or take",
                row -> row.is("fitted") ? twoDigits(row.number("doubt_joules")) : "not fitted")
            .add(
                "input = 1",
                row -> input > 0 ? twoDigits(row.number("joules_per_token") / input) : "")
            .add(
                all.get(0).text("weights_in_use") + (applied ? " before" : " so far"),
                "weight_in_use")
            .add("break-even " + all.get(0).text("currency") + "/M", "break_even_per_million")
            .over(all);
    return new Answer(
        "Token weights of %s, %s".formatted(calibration.period().service(), calibration.period()),
        List.of(new Answer.Part("weights", "", "", rows, shown)),
        "weights",
        verdict(calibration, applied),
        notes(calibration),
        false);
  }

  private static Rows rows(Calibration calibration) {
    TokenFit fit = calibration.fit();
    ServiceHour.Weights inUse = calibration.inUse();
    Calibration.BreakEven prices = calibration.breakEven();
    List<TokenFit.Estimate> weights = List.of(fit.input(), fit.cached(), fit.output());
    List<List<@Nullable Object>> rows = new ArrayList<>();
    for (int kind = 0; kind < weights.size(); kind++) {
      boolean fitted = kind != 1 || fit.cachedFitted();
      rows.add(
          Arrays.asList(
              calibration.period().service(),
              List.of("input", "cached", "output").get(kind),
              weights.get(kind).value(),
              fitted ? weights.get(kind).doubt() : null,
              fitted,
              List.of(inUse.input(), inUse.cached(), inUse.output()).get(kind),
              Words.label(inUse.basis()),
              prices == null ? null : prices.currency(),
              prices == null
                  ? null
                  : List.of(prices.input(), prices.cached(), prices.output()).get(kind),
              fit.idleWatts().value() > 0 ? fit.idleWatts().value() : null,
              calibration.boundary(),
              fit.heldOutError(),
              fit.plainError()));
    }
    return new Rows(COLUMNS, rows);
  }

  private static String verdict(Calibration calibration, boolean applied) {
    TokenFit fit = calibration.fit();
    String unit = unit(calibration);
    return String.format(
        Locale.ROOT,
        """
        Fitted to %s at %s. %s
        On %ss that the fit did not see, its power is off by %.1f%%; with plain token counts, by %.1f%%.
        %s""",
        Words.count(calibration.used(), unit),
        calibration.boundary(),
        fit.idleWatts().value() > 0
            ? "Idle power is %s W, give or take %s."
                .formatted(
                    Numbers.rounded(fit.idleWatts().value()), twoDigits(fit.idleWatts().doubt()))
            : "Idle power cannot be told from the rest.",
        unit,
        100 * fit.heldOutError(),
        100 * fit.plainError(),
        applied
            ? "Tenants are now billed by these calibrated weights."
            : "Tenants are billed by %s weights; --apply stores these."
                .formatted(Words.label(calibration.inUse().basis())));
  }

  private static List<String> notes(Calibration calibration) {
    TokenFit fit = calibration.fit();
    Calibration.BreakEven prices = calibration.breakEven();
    List<String> notes = new ArrayList<>();
    if (calibration.isSimulated()) {
      notes.add("The measurements are simulated; base no decision on them.");
    }
    if (!fit.cachedFitted()) {
      notes.add(
          "There are no cached tokens to speak of, so only the other two weights are fitted. A cached token is assumed to be a tenth of an input token.");
    }
    if (fit.batched()) {
      notes.add(
          "An output token takes less energy in a larger batch. Its weight is the mean at this load, so calibrate again when the load changes much.");
    }
    if (!calibration.sawIdle()) {
      notes.add(
          "No %s was without calls, so idle power is extrapolated.".formatted(unit(calibration)));
    }
    if (fit.heldOutError() >= fit.plainError()) {
      notes.add("These weights predict power no better than plain token counts.");
    }
    if (calibration.leftOut() > 0) {
      notes.add(
          "Left out for want of power at %s or of complete token counts: %s."
              .formatted(
                  calibration.boundary(), Words.count(calibration.leftOut(), unit(calibration))));
    }
    notes.add(
        prices == null
            ? "There are no break-even prices: they need all of the service's tokens counted, and all of its hardware priced in one currency."
            : "At the break-even prices, the tokens from %s pay for the %s %s of those hours, idle time included. Tokens of failed calls are charged too."
                .formatted(prices.hours(), Numbers.rounded(prices.cost()), prices.currency()));
    return notes;
  }

  private static String unit(Calibration calibration) {
    return calibration.isOfRuns() ? "run" : "minute";
  }

  private static String twoDigits(double value) {
    return Numbers.rounded(new BigDecimal(value, new MathContext(2)).doubleValue());
  }
}
