package dev.joulebook.ingest.importing.inferenceperf;

import dev.joulebook.ingest.importing.FinishReasons;
import dev.joulebook.ingest.importing.audit.Records;
import dev.joulebook.ingest.text.InputFile;
import dev.joulebook.ingest.text.JsonFile;
import dev.joulebook.ingest.text.Tree;
import dev.joulebook.model.Fields;
import dev.joulebook.model.event.Request;
import dev.joulebook.model.event.Status;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One request of the per-request report, without its prompt and answer. Times are monotonic
 * seconds.
 */
record Lifecycle(
    double start,
    double end,
    double[] tokenTimes,
    double[] chunkTimes,
    @Nullable Integer inputTokens,
    @Nullable Integer outputTokens,
    @Nullable String error,
    @Nullable Status stopped) {
  /** Within an answer's own text, the quotes would be escaped. */
  private static final Pattern FINISH_REASON = Pattern.compile("\"finish_reason\": ?\"([^\"]+)\"");

  /** Any other stop reason may be the user's own stop string. */
  private static final Pattern REFUSAL =
      Pattern.compile("\"stop_reason\": ?\"(content_filter|refusal)\"|\"refusal\": ?\"[^\"]");

  static JsonFile reader(InputFile file) {
    return new JsonFile(file)
        .without("request", "response_chunks")
        .numbers("output_token_times", "chunk_times");
  }

  /** Early versions put the metrics directly under {@code info}. */
  static Lifecycle read(Tree row) {
    Map<String, @Nullable Object> metrics = new HashMap<>();
    Stream.of("info", "info.response_info", "info.request_metrics.text", "info.response_metrics")
        .forEach(path -> metrics.putAll(row.at(path).values()));
    Fields counts = new Fields(metrics, null);
    Fields fields = row.fields();
    double[] tokens =
        metrics.get("output_token_times") instanceof double[] times ? times : new double[0];
    double[] chunks =
        metrics.get("chunk_times") instanceof double[] times && times.length > 0
            ? times
            : Arrays.stream(tokens).distinct().toArray();
    return new Lifecycle(
        fields.required("start_time", fields::number),
        fields.required("end_time", fields::number),
        tokens,
        chunks,
        counts.count("input_tokens", 0),
        counts.count("output_tokens", 0),
        fields.raw("error") == null
            ? null
            : Records.errorKind(String.valueOf(row.at("error").text("error_type"))),
        failureIn(String.valueOf(row.values().get("response"))));
  }

  private static @Nullable Status failureIn(String response) {
    return REFUSAL.matcher(response).find()
        ? Status.REFUSED
        : FINISH_REASON
            .matcher(response)
            .results()
            .map(reason -> FinishReasons.failureOf(reason.group(1)))
            .filter(Objects::nonNull)
            .findFirst()
            .orElse(null);
  }

  /** {@code origin} is the start of the run's first request. */
  Request request(String run, int position, double origin, boolean onSchedule) {
    long sent = Records.NOMINAL_START + Records.nanos(start - origin);
    Status status =
        error != null
            ? Records.failure(error)
            : Objects.requireNonNullElse(
                stopped, Objects.equals(outputTokens, 0) ? Status.EMPTY : Status.OK);
    double last =
        status == Status.OK && chunkTimes.length > 0 ? chunkTimes[chunkTimes.length - 1] : end;
    return Request.builder(run, String.valueOf(position), sent, sent + Records.nanos(last - start))
        .scheduledAt(onSchedule ? sent : null)
        .firstTokenAt(chunkTimes.length == 0 ? null : sent + Records.nanos(chunkTimes[0] - start))
        .tokens(inputTokens, outputTokens)
        .firstChunkTokens(
            Math.max(
                1,
                (int) Arrays.stream(tokenTimes).takeWhile(time -> time == tokenTimes[0]).count()))
        .outcome(status, error)
        .chunkGapsUs(
            IntStream.range(1, chunkTimes.length)
                .map(i -> (int) Math.rint((chunkTimes[i] - chunkTimes[i - 1]) * 1e6))
                .toArray())
        .build();
  }
}
