package dev.joulebook.ingest.importing.guidellm;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.joulebook.ingest.importing.audit.Conversations;
import dev.joulebook.ingest.importing.audit.Records;
import dev.joulebook.ingest.importing.audit.Statistic;
import dev.joulebook.ingest.importing.audit.ToolFigures;
import dev.joulebook.ingest.importing.audit.ToolSettings;
import dev.joulebook.ingest.text.Tree;
import dev.joulebook.model.BadInputException;
import dev.joulebook.model.Fields;
import dev.joulebook.model.Json;
import dev.joulebook.model.contract.Contract;
import dev.joulebook.model.contract.ContractKey;
import dev.joulebook.model.event.Event;
import dev.joulebook.model.event.Phase;
import dev.joulebook.model.event.Request;
import dev.joulebook.model.event.RunDeclaration;
import dev.joulebook.model.event.Status;
import dev.joulebook.model.event.Totals;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One load step of a report. */
record Step(Tree report, Tree step) {
  private static final Pattern LENGTH =
      Pattern.compile(
          "(\\w{0,30}(?:tokens|turns|prefix_count|bucket_weight)\\w{0,30})[\\\\\"']{0,3} ?[:=] ?(\\d{1,9})");
  private static final List<String> KINDS = List.of("successful", "errored", "incomplete");
  private static final String RULE = "GuideLLM takes percentiles by nearest rank; we interpolate.";

  String digest() {
    Map<String, @Nullable Object> identity = new HashMap<>(step.values());
    identity.keySet().removeAll(Set.of("requests", "metrics"));
    return new Tree(identity).digest();
  }

  List<Event> events(String run) {
    Contract contract = contract();
    boolean scheduled = contract.isScheduled();
    List<Event> events = new ArrayList<>();
    // The lists may be a sample, and figures from a sample would pass for the whole.
    boolean whole =
        KINDS.stream()
            .allMatch(kind -> Objects.equals(counts().figure(kind), (double) listed(kind).size()));
    if (whole) {
      Map<TimedRequest, Conversations.Place> places = places();
      for (String kind : KINDS) {
        for (TimedRequest timed : listed(kind)) {
          Conversations.Place place = places.getOrDefault(timed, Conversations.Place.ALONE);
          request(run, kind, timed, events.size(), scheduled)
              .map(request -> request.task(place.task(), place.step(), null).build())
              .ifPresent(events::add);
        }
      }
    }
    if (events.isEmpty()) {
      contract = step.describe(contract, ContractKey.STARTED_AT, "start_time");
      events.add(totals(run));
    }
    events.addAll(figures(run, whole && events.get(0) instanceof Request).events(0));
    events.add(new RunDeclaration(run, contract, 0, false));
    return events;
  }

  private Map<TimedRequest, Conversations.Place> places() {
    List<TimedRequest> all = KINDS.stream().flatMap(kind -> listed(kind).stream()).toList();
    List<Conversations.Turn> turns = new ArrayList<>();
    for (int i = 0; i < all.size(); i++) {
      TimedRequest timed = all.get(i);
      Long sent = timed.sent();
      if (sent != null && timed.conversation() != null) {
        turns.add(new Conversations.Turn(i, timed.conversation(), null, timed.turn(), sent, sent));
      }
    }
    Map<TimedRequest, Conversations.Place> places = new HashMap<>();
    Conversations.places(turns).forEach((i, place) -> places.put(all.get(i.intValue()), place));
    return places;
  }

  private Contract contract() {
    Tree config = step.at("config");
    String model =
        Stream.of(
                config.at("backend").text("model"),
                report.at("args").text("model"),
                step.at("worker").text("backend_model"))
            .filter(Objects::nonNull)
            .findFirst()
            .or(
                () ->
                    listed("successful").stream()
                        .map(TimedRequest::model)
                        .filter(Objects::nonNull)
                        .findFirst())
            .orElse(null);
    Contract contract =
        config
            .at("requests")
            .describe(
                Contract.EMPTY.withKnown(ContractKey.MODEL, model),
                ContractKey.SEED,
                "random_seed");
    contract = config.at("backend").describe(contract, ContractKey.TIMEOUT_S, "timeout");
    String data =
        Optional.ofNullable(config.at("requests").text("data"))
            .orElse(step.at("request_loader").text("data"));
    if (data != null) {
      String lengths =
          LENGTH
              .matcher(data)
              .results()
              .map(found -> found.group(1) + "=" + found.group(2))
              .collect(joining(" "));
      String named = data.replaceAll("^\\['|']$", "");
      // Anything longer may be the prompts themselves, so a hash tells it from other data.
      contract =
          lengths.isEmpty()
              ? contract.withKnown(
                  ContractKey.DATASET,
                  named.matches("[\\w./:@-]{1,200}")
                      ? named
                      : new ToolSettings().put("data", data).digest())
              : contract.with(ContractKey.WORKLOAD, lengths);
    }
    Tree strategy =
        step.at(config.at("strategy").values().isEmpty() ? "args.strategy" : "config.strategy");
    String type = String.valueOf(strategy.text("type_"));
    Tree backend = config.at("backend");
    ToolSettings others =
        new ToolSettings()
            .add(report.at("args"), "data_request_formatter", "request_type")
            .put("extras", report.at("args.backend_kwargs").values().get("extras"))
            .add(backend, "request_format", "extras", "max_tokens")
            .add(strategy, "rampup_duration")
            .put(
                "max_concurrency",
                type.matches("constant|poisson") ? strategy.text("max_concurrency") : null)
            .without(Pattern.compile("rampup_duration=0"));
    contract =
        backend
            .describe(contract, ContractKey.STREAMING, "stream")
            .withKnown(ContractKey.ENDPOINT, ToolSettings.addresses(backend.text("target")))
            .withKnown(ContractKey.TAGS, others.list());
    Contract closed = contract.with(ContractKey.LOAD, "closed");
    return switch (type) {
      case "synchronous" -> closed.with(ContractKey.CONCURRENCY, 1L);
      case "concurrent" ->
          strategy.describe(
              closed,
              ContractKey.CONCURRENCY,
              strategy.figure("streams") == null ? "max_concurrency" : "streams");
      // As many at once as the cap allows: all of them, or else a closed loop.
      case "throughput" ->
          requireNonNullElse(strategy.figure("max_concurrency"), Double.MAX_VALUE)
                  >= requireNonNullElse(counts().figure("total"), 0.0)
              ? contract.with(ContractKey.LOAD, "offline")
              : strategy.describe(closed, ContractKey.CONCURRENCY, "max_concurrency");
      case "constant", "poisson" ->
          strategy.describe(
              contract.with(ContractKey.LOAD, "open").with(ContractKey.ARRIVALS, type),
              ContractKey.RATE_PER_S,
              "rate");
      default ->
          contract.withKnown(ContractKey.LOAD, type.matches("trace.*|replay") ? "trace" : null);
    };
  }

  /** Empty for a request that was cancelled before it was sent. */
  private Optional<Request.Builder> request(
      String run, String kind, TimedRequest timed, int position, boolean scheduled) {
    Long sent = timed.sent();
    if (sent == null && kind.equals("incomplete")) {
      return Optional.empty();
    }
    boolean ok = kind.equals("successful");
    Long ended =
        timed.lastToken() != null && (ok || timed.closed() == null)
            ? timed.lastToken()
            : timed.closed();
    if (sent == null || (ok && ended == null)) {
      throw new BadInputException(
          "a request lacks its start or end; import the report as GuideLLM wrote it");
    }
    long end = requireNonNullElse(ended, sent);
    Status status =
        ok
            ? (Objects.equals(timed.outputTokens(), 0) ? Status.EMPTY : Status.OK)
            : kind.equals("incomplete")
                ? Status.CANCELLED
                : Records.failure(String.valueOf(timed.error()));
    Fields window = step.fields();
    boolean outside =
        hasMargins()
            && (requireNonNullElse(timed.closed(), end)
                    < window.required("start_time", window::time)
                || sent > window.required("end_time", window::time));
    return Optional.of(
        Request.builder(run, timed.id() == null ? String.valueOf(position) : timed.id(), sent, end)
            .phase(outside ? Phase.WARMUP : Phase.MEASURE)
            .scheduledAt(scheduled ? timed.due() : null)
            .firstTokenAt(timed.firstToken())
            .tokens(timed.inputTokens(), timed.outputTokens())
            .outcome(status, kind.equals("errored") ? timed.error() : null));
  }

  /** What GuideLLM calls inter-token latency is the nearer to our TPOT. */
  private Totals totals(String run) {
    return counted(run)
        .latency("ttft", statistics("time_to_first_token_ms", 1), null, "")
        .latency("tpot", statistics("inter_token_latency_ms", 1), null, "")
        .latency("e2e", statistics("request_latency", 1e3), null, "")
        .totals();
  }

  private ToolFigures counted(String run) {
    return new ToolFigures(run)
        .add(
            "attempts",
            counts().figure("total"),
            null,
            "We leave out requests that were cancelled before they were sent.")
        .add("ok_requests", counts().figure("successful"), null, "")
        .add("duration_s", step.figure("duration"), null, "")
        .add("input_tokens", sum("prompt_token_count"), null, "")
        .add("output_tokens", sum("output_token_count"), null, "");
  }

  private ToolFigures figures(String run, boolean recomputed) {
    // GuideLLM's rules are known for reports that carry a version, and a window with no margins.
    boolean versioned = report.at("metadata").figure("version") != null;
    boolean known = recomputed && !hasMargins() && versioned;
    OwnRules own = new OwnRules(known ? listed("successful") : List.of());
    String window =
        recomputed
            ? "GuideLLM's window is its scheduler's; ours runs from the first request to the last token."
            : "";
    String rule = recomputed && !known ? RULE : "";
    return counted(run)
        .add(
            "attempts",
            counts().figure("total"),
            null,
            recomputed ? "We leave out requests that were cancelled before they were sent." : "")
        .add("duration_s", step.figure("duration"), null, window)
        .add(
            "requests_per_s",
            metric("requests_per_second").figure("mean"),
            known ? ToolFigures.per(endedInWindow(), step.figure("duration")) : null,
            window)
        .add(
            "output_tokens_per_s",
            metric("output_tokens_per_second").figure("mean"),
            own.tokensPerS(),
            "GuideLLM divides by the time from the first token to the last, which leaves out the first wait; we divide by the whole window.")
        .latency("ttft", statistics("time_to_first_token_ms", 1), own.ttftMs, rule)
        .latency(
            "tpot",
            statistics("time_per_output_token_ms", 1),
            own.tpotMs,
            versioned
                ? "GuideLLM's TPOT includes TTFT, and weighs requests by their tokens; ours starts at the first token."
                : "This GuideLLM divides by all tokens, the first too, and weighs requests by their tokens.")
        .latency(
            "itl",
            statistics("inter_token_latency_ms", 1),
            own.itlMs,
            "GuideLLM's ITL is our TPOT, weighted by tokens; it saves no chunk times.")
        .latency(
            "e2e",
            statistics("request_latency", 1e3),
            own.e2eMs,
            recomputed ? "GuideLLM ends a request when its stream closes. " + rule : "");
  }

  /** GuideLLM's window ends with the request that was reported last, which another may outlast. */
  private long endedInWindow() {
    long end = requireNonNullElse(step.fields().time("end_time"), Long.MAX_VALUE);
    return listed("successful").stream()
        .filter(request -> requireNonNullElse(request.closed(), end) <= end)
        .count();
  }

  private boolean hasMargins() {
    return Stream.of("warmup_duration", "cooldown_duration")
        .map(step::figure)
        .anyMatch(seconds -> seconds != null && seconds > 0);
  }

  private Tree counts() {
    return step.at(
        step.at("request_totals").values().isEmpty() ? "metrics.request_totals" : "request_totals");
  }

  private List<TimedRequest> listed(String kind) {
    return Json.elements(step.at("requests").values().get(kind)).orElse(List.of()).stream()
        .map(TimedRequest.class::cast)
        .toList();
  }

  private Tree metric(String name) {
    return step.at("metrics").child(name).at("successful");
  }

  private @Nullable Double sum(String name) {
    Double sum = metric(name).figure("total_sum");
    return sum != null
        ? sum
        : ToolFigures.times(metric(name).figure("mean"), metric(name).figure("count"));
  }

  private ToolFigures.Statistics statistics(String name, double millisPerUnit) {
    Tree metric = metric(name);
    return statistic ->
        ToolFigures.times(
            statistic == Statistic.MEAN
                ? metric.figure("mean")
                : metric.at("percentiles").figure(statistic.label()),
            millisPerUnit);
  }
}
