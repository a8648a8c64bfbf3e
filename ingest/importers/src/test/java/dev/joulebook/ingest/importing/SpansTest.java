package dev.joulebook.ingest.importing;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import com.github.luben.zstd.Zstd;
import com.google.protobuf.ByteString;
import dev.joulebook.ingest.importing.calls.CallMapping;
import dev.joulebook.ingest.importing.calls.CallSink;
import dev.joulebook.ingest.importing.calls.Tally;
import dev.joulebook.ingest.importing.calls.UnreadableBatch;
import dev.joulebook.ingest.importing.otlp.OtlpReader;
import dev.joulebook.model.BadInputException;
import dev.joulebook.model.Times;
import dev.joulebook.model.event.Event;
import dev.joulebook.model.event.Reject;
import dev.joulebook.model.event.ServiceVerdict;
import dev.joulebook.model.event.Span;
import dev.joulebook.model.event.Status;
import io.opentelemetry.proto.collector.trace.v1.ExportTraceServiceRequest;
import io.opentelemetry.proto.common.v1.AnyValue;
import io.opentelemetry.proto.common.v1.KeyValue;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SpansTest {
  private static final long START = 1_772_445_600_000_000_000L;
  private static final String TRACE = "0af7651916cd43dd8448eb211c80319c";
  private static final String USAGE =
      "gen_ai.usage.input_tokens=100 gen_ai.usage.output_tokens=20 ";

  private Imports imports;

  @BeforeEach
  void start(@TempDir Path folder) {
    imports = new Imports(folder);
  }

  /** From key=value pairs; a value is a number where it looks like one. */
  private static String attributes(String pairs) {
    return Stream.of(pairs.split(" "))
        .filter(pair -> !pair.isEmpty())
        .map(pair -> pair.split("=", 2))
        .map(
            pair ->
                "{'key':'%s','value':{%s}}"
                    .formatted(
                        pair[0],
                        (pair[1].matches("-?\\d+")
                                ? "'intValue':'%s'"
                                : pair[1].matches("[\\d.]+")
                                    ? "'doubleValue':%s"
                                    : "'stringValue':'%s'")
                            .formatted(pair[1])))
        .collect(Collectors.joining(",", "'attributes':[", "]"));
  }

  /** Two seconds long. */
  private static String span(int id, String pairs, String... more) {
    return "{'traceId':'%s','spanId':'%016x','startTimeUnixNano':'%d','endTimeUnixNano':'%d',%s%s}"
        .formatted(
            TRACE,
            id,
            START,
            START + 2 * Times.SECOND,
            attributes(pairs),
            more.length == 0 ? "" : "," + String.join(",", more));
  }

  private static String evaluations(String... each) {
    return Stream.of(each)
        .map(
            pairs ->
                "{'name':'gen_ai.evaluation.result',%s}"
                    .formatted(attributes(pairs.replace("~", "gen_ai.evaluation."))))
        .collect(Collectors.joining(",", "'events':[", "]"));
  }

  private static String batch(String... spans) {
    return "{'resourceSpans':[{'scopeSpans':[{'spans':[%s]}],'resource':{%s}}]}\n"
        .formatted(
            String.join(",", spans),
            attributes("service.name=chat k8s.node.name=node-1 k8s.namespace.name=shop"));
  }

  private List<Span> load(String... spans) {
    return imports.load("spans.json", batch(spans)).all(Span.class);
  }

  private static ByteString id(String hex) {
    return ByteString.copyFrom(HexFormat.of().parseHex(hex));
  }

  static byte[] protobuf(int... ids) {
    ExportTraceServiceRequest.Builder request = ExportTraceServiceRequest.newBuilder();
    var resource = request.addResourceSpansBuilder();
    resource
        .getResourceBuilder()
        .addAttributes(pair("service.name", AnyValue.newBuilder().setStringValue("chat")));
    var scope = resource.addScopeSpansBuilder();
    for (int each : ids) {
      scope
          .addSpansBuilder()
          .setTraceId(id(TRACE))
          .setSpanId(id("%016x".formatted(each)))
          .setStartTimeUnixNano(START)
          .setEndTimeUnixNano(START + 2 * Times.SECOND)
          .addAttributes(
              pair("gen_ai.prompt", AnyValue.newBuilder().setStringValue("SECRET" + each)))
          .addAttributes(pair("gen_ai.usage.input_tokens", AnyValue.newBuilder().setIntValue(100)))
          .addAttributes(pair("gen_ai.usage.output_tokens", AnyValue.newBuilder().setIntValue(20)));
    }
    return request.build().toByteArray();
  }

  private static KeyValue pair(String key, AnyValue.Builder value) {
    return KeyValue.newBuilder().setKey(key).setValue(value).build();
  }

  static byte[] framed(byte[]... requests) {
    ByteArrayOutputStream file = new ByteArrayOutputStream();
    for (byte[] request : requests) {
      file.writeBytes(ByteBuffer.allocate(4).putInt(request.length).array());
      file.writeBytes(request);
    }
    return file.toByteArray();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "gen_ai.request.model=alias gen_ai.response.model=m "
            + USAGE
            + "gen_ai.usage.cache_read.input_tokens=60 gen_ai.usage.reasoning.output_tokens=5",
        "gen_ai.response.model=m gen_ai.usage.prompt_tokens=100 gen_ai.usage.completion_tokens=20.0 gen_ai.usage.cached_tokens=60 gen_ai.usage.reasoning_tokens=5",
        "openinference.span.kind=LLM llm.model_name=m llm.token_count.prompt=100 llm.token_count.completion=20 llm.token_count.prompt_details.cache_read=60 llm.token_count.completion_details.reasoning=5",
        "gen_ai.request.model=alias litellm.provider.model=m gen_ai.usage.input_tokens=30 gen_ai.usage.output_tokens=20 gen_ai.usage.cache_read_input_tokens=60 gen_ai.usage.cache_creation.input_tokens=10 llm.usage.reasoning_tokens=5"
      })
  void everyConventionGivesTheSameCall(String pairs) {
    assertThat(load(span(1, pairs)))
        .extracting(
            Span::service,
            Span::model,
            Span::inputTokens,
            Span::outputTokens,
            Span::cachedTokens,
            Span::reasoningTokens,
            Span::host)
        .containsExactly(tuple("chat", "m", 100, 20, 60, 5, null));
  }

  @Test
  void anEnginesSpanHasItsHostItsFirstTokenAndItsResponse() {
    assertThat(
            load(
                span(
                    1,
                    USAGE
                        + "gen_ai.latency.time_to_first_token=0.25 gen_ai.request.id=cmpl-abc-0")))
        .extracting(Span::host, Span::firstTokenAt, Span::responseId)
        .containsExactly(tuple("node-1", START + 250_000_000, "cmpl-abc"));
  }

  @Test
  void aFirstTokenCountsOnlyInsideItsCall() {
    String event =
        "'events':[{'name':'First Token Stream Event','timeUnixNano':%d}]".formatted(START + 7);
    assertThat(
            load(
                span(1, USAGE, event),
                span(2, USAGE + "gen_ai.response.time_to_first_chunk=2.001"),
                span(3, USAGE + "gen_ai.response.time_to_first_chunk=250"),
                span(4, USAGE + "gen_ai.response.time_to_first_chunk=0")))
        .extracting(Span::firstTokenAt)
        .containsExactly(START + 7, START + 2 * Times.SECOND, null, null);
  }

  @Test
  void aFailureKeepsItsTypeAndNeverItsMessage() {
    String failed = "'status':{'code':2,'message':'SECRET'}";
    assertThat(
            load(
                span(1, "gen_ai.operation.name=chat error.type=openai.APITimeoutError", failed),
                span(2, "gen_ai.operation.name=chat error.type=SECRET@example.org", failed),
                span(
                    3,
                    "llm.model_name=m",
                    failed,
                    "'events':[{%s}]"
                        .formatted(
                            attributes("exception.type=ValueError exception.message=SECRET"))),
                span(4, USAGE + "gen_ai.response.finish_reasons=[\\'abort\\']"),
                span(5, USAGE + "llm.finish_reason=content_filter"),
                span(6, USAGE + "gen_ai.response.finish_reasons=length"),
                span(
                    7,
                    "gen_ai.operation.name=chat gen_ai.usage.input_tokens=0 gen_ai.usage.output_tokens=0 http.response.status_code=429")))
        .extracting(Span::status, Span::error, Span::hasUsage)
        .containsExactly(
            tuple(Status.TIMEOUT, "openai.APITimeoutError", false),
            tuple(Status.ERROR, null, false),
            tuple(Status.ERROR, "ValueError", false),
            tuple(Status.CANCELLED, "abort", true),
            tuple(Status.REFUSED, "content_filter", true),
            tuple(Status.OK, null, true),
            tuple(Status.ERROR, "429", false));
    assertThat(imports.everything()).doesNotContain("SECRET");
  }

  @Test
  void aProvidersOwnWordForAFailureIsNoSuccess() {
    assertThat(
            load(
                span(1, USAGE + "llm.finish_reason=sensitive"),
                span(2, USAGE + "llm.finish_reason=insufficient_system_resource"),
                span(3, USAGE + "llm.finish_reason=eos_token")))
        .extracting(Span::status)
        .containsExactly(Status.REFUSED, Status.ERROR, Status.OK);
  }

  @Test
  void otherSpansAreKeptOnlyAsLinks() {
    String child = "'parentSpanId':'%016x'".formatted(1);
    assertThat(
            load(
                span(1, "http.route=/chat user.id=SECRET"),
                span(2, "gen_ai.operation.name=invoke_agent gen_ai.request.model=m", child),
                span(3, "litellm.team.id=t-1 litellm.team.alias=search"),
                span(4, "gen_ai.operation.name=invoke_agent " + USAGE, child),
                span(5, USAGE + "gen_ai.response.id=chatcmpl-1_cache_hit1772445600.5")))
        .extracting(span -> Long.parseLong(span.id()), Span::modelCall, Span::tenant, Span::model)
        .containsExactly(
            tuple(2L, false, null, null),
            tuple(3L, false, "search", null),
            tuple(4L, true, null, null));
    assertThat(imports.everything())
        .contains("ignored 3 spans with no model call", "1 span answered from")
        .doesNotContain("SECRET");
  }

  @ParameterizedTest
  @CsvSource({
    "ot=th:0, 1",
    "ot=th:8, 2",
    "'vendor=x, ot=rv:00000000000001;th:fc', 64",
    "ot=th:zz, 5",
    "pilot=th:8, 5",
    "'', 5"
  })
  void aSampledSpanCarriesItsWeight(String state, double weight) {
    imports.calls(null, "weight: 5", null);
    assertThat(load(span(1, USAGE, "'traceState':'" + state + "'")))
        .extracting(Span::weight)
        .containsExactly(weight);
  }

  @Test
  void evaluationsBecomeVerdicts() {
    imports.calls(null, "pass_at_least: {relevance: 0.7}\npass_at_most: {toxicity: 0.1}", null);
    assertThat(
            load(
                span(
                    1, USAGE, evaluations("~score.label=Pass", "~name=relevance ~score.value=0.7")),
                span(2, USAGE, evaluations("~score.value=0", "~score.value=1")),
                span(3, USAGE, evaluations("~name=toxicity ~score.value=1")),
                span(4, USAGE, evaluations("~name=style ~score.value=0.4 ~explanation=SECRET")),
                span(
                    5,
                    USAGE + "gen_ai.response.id=judge",
                    evaluations("~score.label=fail gen_ai.response.id=r-9")),
                span(
                    6,
                    "gen_ai.evaluation.score.label=correct",
                    "'parentSpanId':'%016x'".formatted(4))))
        .extracting(Span::passed)
        .containsExactly(true, false, false, null, null, true);
    assertThat(imports.all(ServiceVerdict.class))
        .containsExactly(new ServiceVerdict("*", "r-9", false, 1));
    assertThat(imports.everything()).contains("ignored 1 evaluation").doesNotContain("SECRET");
  }

  @Test
  void theMappingNamesServiceTenantTaskAndHost() {
    imports.calls(
        null,
        "service: app\nservice_names: {chat: support}\ntenant: [customer, k8s.namespace.name]\ntask: session.id\nhost: k8s.node.name",
        null);
    assertThat(load(span(1, USAGE + "app=search customer=42 session.id=s"), span(2, USAGE)))
        .extracting(Span::service, Span::tenant, Span::task, Span::host)
        .containsExactly(
            tuple("search", "42", "s", "node-1"), tuple("support", "shop", null, "node-1"));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "user.id",
        "enduser.id",
        "end_user",
        "client.address",
        "gen_ai.input.messages",
        "metadata.user_api_key_user_email"
      })
  void theMappingCannotKeepWhatIsPrivate(String name) {
    assertThatThrownBy(() -> imports.calls(null, "task: session.id\ntenant: " + name, null))
        .hasMessageContaining("never stored")
        .hasMessageContaining("line 2");
  }

  @Test
  void aMalformedSpanOrLineCostsOnlyItself() {
    String good = span(1, USAGE);
    imports.load(
        "spans.jsonl",
        batch(
                good.replace(TRACE, "SECRET"),
                good.replace("'" + START, "'SECRET"),
                span(2, "gen_ai.usage.input_tokens=SECRET"),
                span(3, USAGE + "litellm.team.alias=" + "SECRET".repeat(100)),
                "['SECRET']",
                good)
            + "{'resourceSpans':[{'scopeSpans': SECRET\n"
            + batch(span(4, USAGE)));
    assertThat(imports.all(Span.class)).hasSize(2);
    assertThat(imports.all(Reject.class))
        .extracting(reject -> reject.line() + " " + reject.reason().split(";| at column")[0])
        .containsExactly(
            "1 span 1: traceId is not an id",
            "1 span 2: startTimeUnixNano is missing or is no time",
            "1 span 3: gen_ai.usage.input_tokens is not a count",
            "1 span 4: tenant is invalid",
            "1 span 5: not a span",
            "2 broken or cut-off JSON");
    assertThat(imports.everything()).doesNotContain("SECRET");
  }

  @Test
  void everyFormOfAFileGivesTheSameSpansAndIsStoredOnce() {
    List<Span> expected = load(span(1, USAGE), span(2, USAGE));
    String json = batch(span(1, USAGE), span(2, USAGE)).replace('\'', '"');
    String tempo =
        json.replace("resourceSpans", "batches")
            .replace("scopeSpans", "instrumentationLibrarySpans")
            .replace(TRACE, TRACE.substring(1).toUpperCase(Locale.ROOT))
            .replace("0000000000000001", "AAAAAAAAAAE=");
    List<byte[]> forms =
        List.of(
            protobuf(1, 2),
            framed(protobuf(1), protobuf(2)),
            framed(Zstd.compress(protobuf(1)), Zstd.compress(protobuf(2))),
            Zstd.compress(framed(protobuf(1), protobuf(2))),
            framed(Zstd.compress(json.getBytes(UTF_8))),
            Zstd.compress(json.getBytes(UTF_8)),
            ("{\"trace\":\n  " + json + "}").getBytes(UTF_8),
            tempo.getBytes(UTF_8));
    for (byte[] form : forms) {
      Path file = imports.write("form", form);
      assertThat(new Imports(imports.folder).load(file).events).isEqualTo(expected);
      assertThat(imports.load(file).events).isEqualTo(expected);
    }
  }

  @Test
  void damagedProtobufCostsOnlyItsSpanOrWhatIsCutOff() {
    byte[] notText =
        new String(protobuf(1, 2), ISO_8859_1)
            .replace("SECRET1", "SECRET\u00ff")
            .getBytes(ISO_8859_1);
    byte[] file = framed(notText, protobuf(3), protobuf(4));
    imports.load(imports.write("spans.pb", Arrays.copyOf(file, file.length - 9)));
    assertThat(imports.all(Span.class))
        .extracting(span -> Long.parseLong(span.id()))
        .containsExactly(2L, 3L);
    assertThat(imports.all(Reject.class)).extracting(Reject::line).containsExactly(1L, 3L);
    assertThat(imports.everything()).doesNotContain("SECRET");
  }

  /** One unforeseen exception would stop the Collector's topic at that message for good. */
  @Test
  void noDamageEscapesAsAnotherException() {
    OtlpReader reader = new OtlpReader(CallMapping.DEFAULT);
    List<String> said = new ArrayList<>();
    CallSink sink =
        new CallSink() {
          @Override
          public void accept(Event event) {}

          @Override
          public void count(Tally tally) {}

          @Override
          public void reject(BadInputException fault) {
            said.add(fault.reason());
          }

          @Override
          public void atLine(long number) {}
        };
    String json =
        batch(
            span(
                1,
                USAGE + "gen_ai.prompt=SECRET",
                "'traceState':'ot=th:8'",
                evaluations("~score.value=1 gen_ai.response.id=r")));
    Random random = new Random(1);
    for (byte[] whole : List.of(protobuf(1, 2), json.replace('\'', '"').getBytes(UTF_8))) {
      for (int i = 0; i < 3000; i++) {
        byte[] damaged = whole.clone();
        damaged[random.nextInt(whole.length)] =
            i % 2 == 0 ? (byte) random.nextInt() : whole[random.nextInt(whole.length)];
        try {
          reader.read(damaged, sink);
        } catch (UnreadableBatch broken) {
          said.add(broken.getMessage());
        }
      }
    }
    assertThat(said).hasSizeGreaterThan(1000).noneMatch(reason -> reason.contains("SECRET"));
  }
}
