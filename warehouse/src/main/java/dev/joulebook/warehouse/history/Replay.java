package dev.joulebook.warehouse.history;

import dev.joulebook.model.BadInputException;
import dev.joulebook.model.Fields;
import dev.joulebook.model.Numbers;
import dev.joulebook.model.Times;
import dev.joulebook.model.Words;
import dev.joulebook.warehouse.Database;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Random;

/** The arrivals and lengths of a service's calls, as a load generator can send them again. */
public final class Replay {
  public static final int MOST_ARRIVALS = 500_000;

  private static final long MINUTE = 60 * Times.SECOND;

  /** One request to send. */
  public record Arrival(long sentAt, int inputTokens, int cachedTokens, int outputTokens) {}

  /** An answer that broke off says nothing of how long it was to be. */
  private static final String CALLS =
      """
      SELECT epoch_ns(sent_at) AS sent_at, weight, input_tokens, coalesce(cached_tokens, 0) AS cached_tokens,
        if(status = 'ok', output_tokens, NULL) AS output_tokens
      FROM calls WHERE %s ORDER BY sent_at, id
      """;

  private final List<Arrival> arrivals = new ArrayList<>();
  private final List<String> notes = new ArrayList<>();

  public Replay(Database database, ServicePeriod period) {
    requireFewEnough(database, period);
    List<Fields> calls = database.query(CALLS.formatted(period.covers("sent_at"))).named();
    List<Fields> whole = calls.stream().filter(Replay::isWhole).toList();
    if (whole.size() * 2 < calls.size()) {
      throw new BadInputException(
          "only %d of the %d calls of %s succeeded and have token counts, so its lengths are not known; choose another period, or have its source report usage"
              .formatted(whole.size(), calls.size(), Words.quote(period.service())));
    }
    // Seeded, so that every replay of a period offers the same load.
    Random random = new Random(0);
    double owed = 0;
    for (Fields call : calls) {
      Fields like = isWhole(call) ? call : whole.get(random.nextInt(whole.size()));
      Fields prompt = call.raw("input_tokens") == null ? like : call;
      long sentAt = call.required("sent_at", call::total);
      owed += call.required("weight", call::number);
      for (int copy = 0; owed >= 0.5; copy++, owed--) {
        arrivals.add(
            new Arrival(
                copy == 0 ? sentAt : inMinuteOf(sentAt, period, random),
                tokens(prompt, "input_tokens"),
                tokens(prompt, "cached_tokens"),
                tokens(like, "output_tokens")));
      }
    }
    arrivals.sort(Comparator.comparingLong(Arrival::sentAt));
    describe(period, calls.size(), calls.size() - whole.size());
  }

  /** In order of time; there is at least one. */
  public List<Arrival> arrivals() {
    return arrivals;
  }

  /** What is replayed, and what of it had to be made up. */
  public List<String> notes() {
    return notes;
  }

  private void describe(ServicePeriod period, int stored, int incomplete) {
    notes.add(
        "the replay has %s of %s, from %s to %s"
            .formatted(
                Words.count(arrivals.size(), "request"),
                period.service(),
                Times.instant(arrivals.get(0).sentAt).truncatedTo(ChronoUnit.SECONDS),
                Times.instant(arrivals.get(arrivals.size() - 1).sentAt)
                    .truncatedTo(ChronoUnit.SECONDS)));
    if (arrivals.size() > stored) {
      notes.add(
          "they stand on a sample of %s; each is repeated by its weight within its minute, so shorter bursts are lost"
              .formatted(Words.count(stored, "call")));
    }
    if (incomplete > 0) {
      notes.add(
          "%s failed or had no token counts; the missing lengths are drawn from the others"
              .formatted(Words.count(incomplete, "call")));
    }
  }

  private static void requireFewEnough(Database database, ServicePeriod period) {
    Double count =
        database
            .query("SELECT sum(weight) AS n FROM calls WHERE " + period.covers("sent_at"))
            .named()
            .get(0)
            .number("n");
    if (count == null) {
      throw new BadInputException(
          "no call of %s from %s is stored; choose a period that had traffic, and that retention has not pruned"
              .formatted(Words.quote(period.service()), period));
    }
    if (count > MOST_ARRIVALS) {
      throw new BadInputException(
          "the period has %s calls, and a replay takes at most %s; shorten it with --from and --to"
              .formatted(Numbers.rounded(count), Numbers.rounded(MOST_ARRIVALS)));
    }
  }

  private static long inMinuteOf(long instant, ServicePeriod period, Random random) {
    long minute = instant - instant % MINUTE;
    return random.nextLong(
        Math.max(minute, Times.nanos(period.from())),
        Math.min(minute + MINUTE, Math.max(instant + 1, Times.nanos(period.to()))));
  }

  private static boolean isWhole(Fields call) {
    return call.raw("input_tokens") != null && call.raw("output_tokens") != null;
  }

  private static int tokens(Fields call, String column) {
    return call.required(column, call::total).intValue();
  }
}
