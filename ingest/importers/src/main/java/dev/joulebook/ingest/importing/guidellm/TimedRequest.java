package dev.joulebook.ingest.importing.guidellm;

import static java.util.Objects.requireNonNullElse;

import dev.joulebook.ingest.importing.audit.Records;
import dev.joulebook.ingest.importing.audit.ToolSettings;
import dev.joulebook.ingest.text.Tree;
import dev.joulebook.model.Fields;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** One request of a report, without its prompt and answer. Times are Unix nanoseconds. */
record TimedRequest(
    @Nullable String id,
    @Nullable Long due,
    @Nullable Long sent,
    @Nullable Long firstToken,
    @Nullable Long lastToken,
    @Nullable Long closed,
    @Nullable Integer inputTokens,
    @Nullable Integer outputTokens,
    @Nullable String error,
    @Nullable String model,
    @Nullable String conversation,
    int turn) {
  private static final Pattern MODEL = Pattern.compile("[{,] ?\"model\": ?\"([^\"\\\\]{1,200})\"");

  /** The last name of each list is that of reports from before version 0.4. */
  static TimedRequest read(@Nullable Object node) {
    Tree request = Tree.mapping(node).map(Tree::new).orElse(Tree.EMPTY);
    Map<String, @Nullable Object> times = new HashMap<>(request.values());
    times.putAll(request.at("scheduler_info").values());
    times.putAll(request.at("info.timings").values());
    Fields timings = new Fields(times, null);
    Fields fields = request.fields();
    Tree info = request.at("info");
    Object error = info.values().getOrDefault("error", fields.raw("error"));
    Matcher model = MODEL.matcher(String.valueOf(fields.raw("request_args")));
    return new TimedRequest(
        fields.name("request_id"),
        time(timings, "targeted_start", "targeted_start_time"),
        time(timings, "request_start", "resolve_start", "start_time"),
        time(timings, "first_token_iteration", "first_iteration", "first_token_time"),
        time(timings, "last_token_iteration", "last_iteration", "last_token_time"),
        time(timings, "request_end", "resolve_end", "finalized", "end_time"),
        fields.count("prompt_tokens", 0),
        fields.count("output_tokens", 0),
        error == null ? null : Records.errorKind(error.toString()),
        model.find() ? model.group(1) : null,
        // Each agent of a conversation counts its own turns.
        info.text("conversation_id") == null
            ? null
            : ToolSettings.joined(info.text("conversation_id"), info.text("agent_id")),
        requireNonNullElse(info.fields().count("turn_index", 0), 0));
  }

  /** What never happened is null, or -1 in early reports. */
  private static @Nullable Long time(Fields timings, String... names) {
    return Arrays.stream(names)
        .filter(name -> requireNonNullElse(timings.number(name), 0.0) > 0)
        .findFirst()
        .map(timings::time)
        .orElse(null);
  }
}
