package dev.joulebook.ingest.importing.endpoints;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.joulebook.ingest.importing.FinishReasons;
import dev.joulebook.ingest.importing.Intake;
import dev.joulebook.ingest.importing.Tokenizer;
import dev.joulebook.ingest.importing.audit.Records;
import dev.joulebook.ingest.text.InputFile;
import dev.joulebook.ingest.text.Tree;
import dev.joulebook.model.BadInputException;
import dev.joulebook.model.Fields;
import dev.joulebook.model.Json;
import dev.joulebook.model.event.Phase;
import dev.joulebook.model.event.Request;
import dev.joulebook.model.event.Status;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The client's {@code events.jsonl}: several lines a request, on a clock of unknown origin. */
final class EventLog {
  private static final long LATEST_NANOS = 6_000_000_000_000_000_000L;

  /** A request that has been issued and has not ended. */
  private static final class Open {
    final long sentAt;
    final boolean tracked;
    final IntStream.Builder gapsUs = IntStream.builder();
    @Nullable String task;
    int step;
    @Nullable Integer inputTokens;
    @Nullable Long firstChunkAt;
    long lastChunkAt;
    @Nullable String error;

    Open(long sentAt, boolean tracked) {
      this.sentAt = sentAt;
      this.tracked = tracked;
      lastChunkAt = sentAt;
    }
  }

  /** A conversation's latest turn; {@code pass} counts how often the dataset has replayed it. */
  private record Turn(long number, int step, int pass) {}

  private final String run;
  private final Intake intake;
  private final boolean scheduled;
  private final @Nullable Tokenizer tokenizer;
  private final ClientView view = new ClientView();
  private final Map<String, Open> open = new LinkedHashMap<>();
  private final Map<String, Turn> conversations = new HashMap<>();
  private boolean tracking;
  private boolean logsFinishReasons;

  EventLog(String run, boolean scheduled, Intake intake) {
    this.run = run;
    this.scheduled = scheduled;
    this.intake = intake;
    tokenizer = intake.options().tokenizer();
  }

  static boolean recognises(InputFile file) {
    return file.hasKeys("event_type", "timestamp_ns", "sample_uuid");
  }

  /** With token counts, a run's events outrank those of an earlier import that had none. */
  int version() {
    return tokenizer == null ? 0 : 1;
  }

  ClientView read(InputFile file, Tree summary) {
    // Early clients log no finish reason at all, and then its absence says nothing.
    logsFinishReasons =
        !summary.at("finish_reason_counts").values().isEmpty()
            || file.anyLine(line -> line.text().contains("\"finish_reason\""));
    intake.eachLine(file, line -> take(Tree.parse(line.text())));
    if (view.issued == 0) {
      throw new BadInputException(
          file
              + ": no request follows session.start_performance_tracking, so it is an accuracy run or was cut short; import a performance run");
    }
    open.forEach(
        (id, request) -> {
          if (request.tracked) {
            long end = Math.max(request.lastChunkAt, view.lastCompletion);
            intake.accept(
                begin(id, request, end)
                    .tokens(request.inputTokens, null)
                    .outcome(
                        request.error == null ? Status.CANCELLED : Records.failure(request.error),
                        request.error)
                    .build());
          }
        });
    return view;
  }

  private void take(Tree event) {
    Fields fields = event.fields();
    String type = fields.required("event_type", fields::name);
    long at =
        Records.NOMINAL_START
            + fields.required("timestamp_ns", name -> fields.integer(name, 0, LATEST_NANOS));
    String id = requireNonNullElse(fields.name("sample_uuid"), "");
    List<?> data = Json.elements(fields.raw("data")).orElse(List.of());
    Open request = open.get(id);
    if (type.equals("session.start_performance_tracking")) {
      tracking = true;
      view.startMarker = view.phases++ == 0 ? at : view.startMarker;
    } else if (type.equals("session.stop_performance_tracking")) {
      tracking = false;
    } else if (type.equals("sample.issued")) {
      // What comes after the measurement is the accuracy pass, no part of this run.
      if (request == null && (tracking || view.phases == 0)) {
        issue(fields.required("sample_uuid", fields::name), at, fields, data);
      }
    } else if (request != null && type.startsWith("sample.recv_")) {
      chunk(request, at);
    } else if (request != null && type.startsWith("error.")) {
      request.error = Records.errorKind(String.valueOf(item(data, 1)));
    } else if (request != null && type.equals("sample.complete")) {
      complete(id, request, at, data, fields.text("finish_reason"));
      open.remove(id);
    }
  }

  private void issue(String id, long at, Fields fields, List<?> data) {
    Open request = new Open(at, tracking);
    String conversation = fields.name("conversation_id");
    if (conversation != null && tracking) {
      // Turns are numbered with those of the assistant between them, so steps are counted here.
      Turn turn =
          conversations.merge(
              conversation,
              new Turn(requireNonNullElse(fields.total("turn"), 0L), 0, 1),
              (last, next) ->
                  next.number() > last.number()
                      ? new Turn(next.number(), last.step() + 1, last.pass())
                      : new Turn(next.number(), 0, last.pass() + 1));
      request.task = turn.pass() == 1 ? conversation : conversation + "#" + turn.pass();
      request.step = turn.step();
    }
    request.inputTokens = Json.elements(item(data, 2)).map(List::size).orElse(null);
    if (request.inputTokens == null
        && tokenizer != null
        && item(data, 1) instanceof String prompt) {
      request.inputTokens = tokenizer.count(prompt);
    }
    view.issued += tracking ? 1 : 0;
    open.put(id, request);
  }

  private void chunk(Open request, long at) {
    if (at < request.sentAt) {
      throw new BadInputException(
          "a chunk is dated before its request; check that the log is of one run");
    }
    if (request.firstChunkAt == null) {
      request.firstChunkAt = at;
      if (request.tracked) {
        view.ttftMs.add((at - request.sentAt) / 1e6);
      }
    } else {
      request.gapsUs.add((int) Math.rint(Math.max(0, at - request.lastChunkAt) / 1e3));
    }
    request.lastChunkAt = Math.max(at, request.lastChunkAt);
  }

  private void complete(
      String id, Open request, long at, List<?> data, @Nullable String finishReason) {
    if (at < request.sentAt) {
      throw new BadInputException(
          "a completion is dated before its request; check that the log is of one run");
    }
    // Reasoning comes first; whichever part was streamed first is split after its first chunk.
    List<String> parts =
        Stream.of(item(data, 2), item(data, 1), item(data, 3))
            .flatMap(EventLog::texts)
            .filter(text -> !text.isEmpty())
            .toList();
    boolean failed = request.error != null || data.isEmpty();
    Status stopped = FinishReasons.failureOf(finishReason);
    Status status =
        failed
            ? Records.failure(String.valueOf(request.error))
            : logsFinishReasons && finishReason == null
                ? Status.TRUNCATED
                : requireNonNullElse(stopped, parts.isEmpty() ? Status.EMPTY : Status.OK);
    // Chunks are stamped a little later than completions, so a lone one may follow its own.
    long endedAt = Math.max(at, requireNonNullElse(request.firstChunkAt, at));
    Request.Builder built =
        begin(id, request, endedAt)
            .outcome(status, request.error)
            .tokens(request.inputTokens, null);
    if (tokenizer != null && !data.isEmpty()) {
      int all = tokenizer.count(String.join("", parts));
      int later = tokenizer.count(parts.stream().skip(1).collect(joining()));
      built.tokens(request.inputTokens, all).firstChunkTokens(Math.max(0, all - later));
      view.outputTokens += request.tracked ? all : 0;
      if (request.tracked && later > 0 && request.firstChunkAt != null) {
        view.tpotMs.add((at - request.firstChunkAt) / 1e6 / later);
      }
    }
    intake.accept(built.build());
    if (request.tracked) {
      view.completed++;
      view.failed += failed ? 1 : 0;
      view.brokenOff += status == Status.TRUNCATED ? 1 : 0;
      view.stoppedByServer += !failed && stopped != null ? 1 : 0;
      view.e2eMs.add((at - request.sentAt) / 1e6);
      view.lastCompletion = Math.max(view.lastCompletion, at);
    }
  }

  private Request.Builder begin(String id, Open request, long endedAt) {
    int[] gaps = request.gapsUs.build().limit(Request.MOST_GAPS).toArray();
    return Request.builder(run, id, request.sentAt, endedAt)
        .task(request.task, request.step, null)
        .phase(request.tracked ? Phase.MEASURE : Phase.WARMUP)
        .scheduledAt(scheduled ? request.sentAt : null)
        .firstTokenAt(request.firstChunkAt)
        .chunkGapsUs(gaps)
        .version(version());
  }

  private static Stream<String> texts(@Nullable Object part) {
    List<?> pieces = Json.elements(part).orElse(Collections.singletonList(part));
    return pieces.stream()
        .filter(Objects::nonNull)
        .map(piece -> piece instanceof String text ? text : Json.write(piece));
  }

  /** {@code data} is positional, and may lack its last items. */
  private static @Nullable Object item(List<?> data, int index) {
    return index < data.size() ? data.get(index) : null;
  }
}
