package dev.joulebook.warehouse.history;

import static java.util.Objects.requireNonNullElse;

import dev.joulebook.model.BadInputException;
import dev.joulebook.model.Fields;
import dev.joulebook.model.Words;
import dev.joulebook.warehouse.Database;

/**
 * What a service was asked for. It rests on settled hours, so it outlasts retention.
 *
 * @param meanTokensPerS output tokens over the whole period, late ones and idle time included
 * @param peakTokensPerS in its busiest five minutes of the clock
 * @param inputTokens the mean of an ok call, as {@code outputTokens} is
 * @param cachedShare of the input tokens
 */
public record Demand(
    double meanTokensPerS,
    double peakTokensPerS,
    double inputTokens,
    double outputTokens,
    double cachedShare) {
  private static final String QUERY =
      """
      WITH stretches AS (
        SELECT sum(output_tokens) AS made, sum(cached_tokens) AS cached, sum(uncached_tokens) AS uncached
        FROM %s WHERE %s GROUP BY epoch(minute)::BIGINT // 300
      ),
      rates AS (
        SELECT sum(made) AS made, max(made) / 300 AS peak, sum(cached) / nullif(sum(cached + uncached), 0) AS cached
        FROM stretches
      ),
      lengths AS (
        SELECT sum(input_tokens) / sum(ok_requests) AS input, sum(output_tokens) / sum(ok_requests) AS output,
          sum(ok_requests)::DOUBLE AS calls,
          coalesce(sum(ok_requests) FILTER (input_tokens + output_tokens IS NULL), 0)::DOUBLE AS uncounted,
          sum(output_tokens) / sum(output_tokens / coalesce(nullif(seen_share, 0), 1)) AS seen_share
        FROM (SELECT seen_share, point.* FROM %s) WHERE ok_requests > 0
      )
      FROM rates, lengths
      """;

  public static Demand of(Database database, ServicePeriod period) {
    if (!database
        .query("FROM %s WHERE is_set_aside LIMIT 1".formatted(period.hoursOf("_service_rows")))
        .rows()
        .isEmpty()) {
      throw new BadInputException(
          "a file with calls of %s is damaged, so its demand is not known; see the set_aside view, or choose other hours with --from and --to"
              .formatted(Words.quote(period.service())));
    }
    Fields row =
        database
            .query(
                QUERY.formatted(
                    period.hoursOf("_service_minutes"),
                    period.covers("minute"),
                    period.hoursOf("_service_rows")))
            .named()
            .get(0);
    if (row.required("uncounted", row::number) > 0) {
      throw new BadInputException(
          "some calls of %s lack token counts, so its demand is not known; choose --from and --to of hours that have tokens in service_points"
              .formatted(Words.quote(period.service())));
    }
    double made = requireNonNullElse(row.number("made"), 0.0);
    if (made == 0 || row.raw("calls") == null) {
      throw new BadInputException(
          "%s gave no output tokens from %s; choose another period with --from and --to"
              .formatted(Words.quote(period.service()), period));
    }
    double seen = requireNonNullElse(row.number("seen_share"), 1.0);
    if (seen < ServicePeriod.LEAST_SEEN) {
      throw new BadInputException(
          "the calls of %s have only %d%% of the tokens that its servers counted, so its demand is not known; send all calls, or give sampled ones their weights"
              .formatted(Words.quote(period.service()), Math.round(100 * seen)));
    }
    double mean = made / period.seconds();
    return new Demand(
        mean,
        Math.max(mean, row.required("peak", row::number)),
        row.required("input", row::number),
        row.required("output", row::number),
        requireNonNullElse(row.number("cached"), 0.0));
  }
}
