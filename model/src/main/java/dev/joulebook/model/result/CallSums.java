package dev.joulebook.model.result;

import dev.joulebook.model.Times;
import dev.joulebook.model.table.UnixNanos;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What the tasks that ended in one minute add to a service's figures for one minute, the same or an
 * earlier one. A cohort's rows are revised together, and hours are added up from them, so that a
 * new call makes only its own cohort be read again. All amounts count sampled calls by their
 * weights.
 *
 * @param cohort the minute in which the tasks' last calls ended
 * @param tenant null, as {@code outcome} is, in the one row of a minute that has its latencies
 */
public record CallSums(
    String service,
    @UnixNanos long cohort,
    int revision,
    long sequence,
    @UnixNanos long minute,
    @Nullable String tenant,
    @Nullable WorkOutcome outcome,
    Attempts attempts,
    Tasks tasks,
    InFlight inFlight,
    Latencies latencies) {
  public static final long MINUTE_NANOS = 60 * Times.SECOND;

  public static long minuteOf(long instant) {
    return instant / MINUTE_NANOS * MINUTE_NANOS;
  }

  /**
   * The calls that ended in the minute.
   *
   * @param stored how many there are without their weights
   * @param unjudged ok, and within every limit but one that their source cannot measure
   * @param inputTokens of the ok calls, as {@code outputTokens} are
   * @param withoutInput ok calls that lack that count; likewise {@code withoutOutput}
   * @param allInputTokens of failed calls too; likewise {@code allOutputTokens}
   */
  public record Attempts(
      double calls,
      double stored,
      double ok,
      double good,
      double unjudged,
      double inputTokens,
      double outputTokens,
      double withoutInput,
      double withoutOutput,
      double allInputTokens,
      double allOutputTokens) {
    public static final Attempts NONE = new Attempts(0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0);

    public Attempts plus(Attempts more) {
      return more.stored == 0
          ? this
          : new Attempts(
              calls + more.calls,
              stored + more.stored,
              ok + more.ok,
              good + more.good,
              unjudged + more.unjudged,
              inputTokens + more.inputTokens,
              outputTokens + more.outputTokens,
              withoutInput + more.withoutInput,
              withoutOutput + more.withoutOutput,
              allInputTokens + more.allInputTokens,
              allOutputTokens + more.allOutputTokens);
    }
  }

  /**
   * The tasks that ended in the minute.
   *
   * @param withoutTokens successful, but an answer lacks its count of tokens
   * @param unjudged a success but for a limit that its source cannot measure
   * @param ungraded a success but for the verdict that it lacks
   * @param cut a piece of a task that lasted over an hour
   */
  public record Tasks(
      double count,
      double successful,
      double usefulTokens,
      double withoutTokens,
      double unjudged,
      double ungraded,
      double cut) {
    public static final Tasks NONE = new Tasks(0, 0, 0, 0, 0, 0, 0);

    public Tasks plus(Tasks more) {
      return more.count == 0
          ? this
          : new Tasks(
              count + more.count,
              successful + more.successful,
              usefulTokens + more.usefulTokens,
              withoutTokens + more.withoutTokens,
              unjudged + more.unjudged,
              ungraded + more.ungraded,
              cut + more.cut);
    }
  }

  /** The work that was done during the minute, by calls that may have ended later. */
  public record InFlight(
      double uncachedTokens, double cachedTokens, double outputTokens, double seconds) {
    public static final InFlight NONE = new InFlight(0, 0, 0, 0);

    public InFlight plus(InFlight more) {
      return more.seconds == 0
          ? this
          : new InFlight(
              uncachedTokens + more.uncachedTokens,
              cachedTokens + more.cachedTokens,
              outputTokens + more.outputTokens,
              seconds + more.seconds);
    }
  }

  /** Of ok calls, and of finished tasks. */
  public record Latencies(
      Histogram ttft, Histogram tpot, Histogram e2e, Histogram queue, Histogram task) {
    public static final Latencies NONE =
        new Latencies(
            Histogram.EMPTY, Histogram.EMPTY, Histogram.EMPTY, Histogram.EMPTY, Histogram.EMPTY);
  }

  /**
   * Latencies in a form that can be merged.
   *
   * @param valuesMs ascending
   * @param rounded there were too many values to keep each, so they are good to 0.1%
   */
  public record Histogram(
      List<Double> valuesMs, List<Double> counts, double sumMs, boolean rounded) {
    public static final Histogram EMPTY = new Histogram(List.of(), List.of(), 0, false);
  }
}
