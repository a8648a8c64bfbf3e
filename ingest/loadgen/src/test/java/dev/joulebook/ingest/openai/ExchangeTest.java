package dev.joulebook.ingest.openai;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.joulebook.ingest.Fixtures;
import dev.joulebook.ingest.Mutations;
import dev.joulebook.ingest.load.Reply;
import dev.joulebook.model.Times;
import dev.joulebook.model.event.Status;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Each test is a way in which load generators have misread a stream. A part arrives each
 * millisecond.
 */
class ExchangeTest {
  private static final String STOP = "data: {'choices':[{'delta':{},'finish_reason':'stop'}]}\n\n";
  private static final String DONE = "data: [DONE]\n\n";

  private static String delta(String fields) {
    return "data: {'choices':[{'delta':{" + fields + "},'finish_reason':null}]}\n\n";
  }

  private static Reply receive(int status, boolean streamed, List<byte[]> parts) {
    List<Reply> replies = new ArrayList<>();
    Exchange exchange = new Exchange(0, true, replies::add);
    exchange.head(status, streamed, 0);
    for (int i = 0; i < parts.size(); i++) {
      exchange.body(parts.get(i), parts.get(i).length, (i + 1) * Times.MILLISECOND);
    }
    exchange.complete(99 * Times.MILLISECOND);
    assertThat(replies).hasSize(1);
    return replies.get(0);
  }

  private static List<byte[]> bytes(String... parts) {
    return Arrays.stream(parts).map(part -> part.replace('\'', '"').getBytes(UTF_8)).toList();
  }

  private static Reply stream(String... parts) {
    return receive(200, true, bytes(parts));
  }

  @Test
  void aDamagedReplyEndsInExactlyOneOutcome() throws Exception {
    String usage =
        "'usage':{'prompt_tokens':7,'completion_tokens':2,'prompt_tokens_details':{'cached_tokens':3}}";
    Mutations.ofText(
        delta("'role':'assistant','reasoning_details':[{'text':'hm'}]")
            + delta("'content':'a'").repeat(2)
            + delta("'tool_calls':[{'function':{'arguments':'x'}}]")
            + STOP
            + "data: {'choices':[],%s}\n\n".formatted(usage)
            + DONE,
        200,
        copy -> stream(copy.substring(0, copy.length() / 2), copy.substring(copy.length() / 2)));
    for (int status : List.of(200, 429)) {
      Mutations.ofText(
          "{'choices':[{'message':{'content':'a'},'finish_reason':'stop'}],'error':null,%s}"
              .formatted(usage),
          100,
          copy -> receive(status, false, bytes(copy)));
    }
  }

  @Test
  void roleFinishAndUsageChunksAreNotTokens() {
    Reply reply =
        stream(
            delta("'role':'assistant','content':''"),
            ": keep-alive\n\n",
            delta("'content':'a'"),
            delta("'content':'b'"),
            STOP,
            "data: {'choices':[],'usage':{'prompt_tokens':7,'completion_tokens':2,'prompt_tokens_details':{'cached_tokens':3}}}\n\n",
            DONE);
    assertThat(List.of(reply.status(), reply.firstTokenAt(), reply.endedAt()))
        .containsExactly(Status.OK, 3_000_000L, 4_000_000L);
    assertThat(reply.output().chunks().size()).isEqualTo(2);
    assertThat(reply.usage()).isEqualTo(new Reply.Usage(7, 2, 3, null, null));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "'reasoning':'hm'",
        "'reasoning_content':'hm'",
        "'reasoning':'hm','reasoning_content':'hm'",
        "'reasoning_details':[{'type':'reasoning.text','text':'hm','signature':'x'}]",
        "'reasoning_details':[{'summary':'hm'},{'type':'reasoning.encrypted','data':'x'}]",
        "'reasoning':'hm','reasoning_details':[{'text':'hm'}]",
        "'reasoning':'','reasoning_details':[{'text':'hm'}]",
        "'content':[{'type':'thinking','thinking':[{'type':'text','text':'hm'}]}]",
        "'content':[{'type':'thinking','thinking':'hm'}]",
        "'content':[{'text':'hm','type':'reasoning'}]",
        "'content':[{'type':'reasoning','summary':[{'type':'summary_text','text':'hm'}]}]",
        "'content':'hm','extra_content':{'google':{'thought':true}}",
        "'function_call':{'name':'h','arguments':'m'}",
        "'tool_calls':[{'type':'custom','custom':{'input':'hm'}}]",
        "'tool_calls':[{'id':'1','function':{'arguments':'hm'}}]"
      })
  void reasoningAndToolCallsAreTokensButNotTheAnswer(String first) {
    Reply reply = stream(delta(first), delta("'content':'yes'"), DONE);
    assertThat(reply.firstTokenAt()).isEqualTo(1_000_000);
    assertThat(List.of(reply.output().answer(), reply.output().generated()))
        .containsExactly("yes", "hmyes");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "data: {'error':{'message':'engine died'}}",
        "data: {'object':'error','message':'engine died'}",
        "event: error\ndata: engine died",
        "error: {'message':'engine died'}"
      })
  void anErrorInsideAStreamIsAFailureThatKeepsItsTimesAndTokens(String event) {
    Reply reply = stream(delta("'content':'a'"), event + "\n\n", DONE);
    assertThat(
            List.of(
                reply.status(),
                reply.error(),
                reply.firstTokenAt(),
                reply.endedAt(),
                reply.output().chunks().withText()))
        .containsExactly(Status.ERROR, "engine died", 1_000_000L, 2_000_000L, 1);
  }

  @Test
  void partsOfTextAreTheAnswer() {
    assertThat(stream(delta("'content':[{'type':'text','text':'y'},'es']"), DONE).output().answer())
        .isEqualTo("yes");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          'delta':{'refusal':'no'},'finish_reason':'stop'            | REFUSED
          'delta':{'content':[{'type':'refusal','refusal':'no'}]}    | REFUSED
          'delta':{},'finish_reason':'content_filter'                | REFUSED
          'finish_reason':'content_filter: PROHIBITED_CONTENT'       | REFUSED
          'finish_reason':'SAFETY'                                   | REFUSED
          'finish_reason':'refusal'                                  | REFUSED
          'finish_reason':'insufficient_system_resource'             | ERROR
          'finish_reason':'aborted'                                  | ERROR
          'delta':{'refusal':null},'finish_reason':'eos_token'       | OK
          'delta':{'refusal':''},'finish_reason':'tool_calls'        | OK
          'content_filter_results':{'hate':{'filtered':false}}       | OK
          """)
  void aRefusalIsNoSuccess(String choice, Status status) {
    assertThat(
            stream(delta("'content':'a'"), "data: {'choices':[{" + choice + "}]}\n\n", DONE)
                .status())
        .isEqualTo(status);
  }

  @Test
  void aRefusalKeepsItsCountsAndMayComeWholeOrAsAnError() {
    assertThat(
            stream(
                delta("'refusal':'no'"), STOP, "data: {'usage':{'completion_tokens':9}}\n\n", DONE))
        .extracting(Reply::status, reply -> reply.usage().output())
        .containsExactly(Status.REFUSED, 9);
    assertThat(receive(200, false, bytes("{'choices':[{'message':{'refusal':'no'}}]}")).status())
        .isEqualTo(Status.REFUSED);
    assertThat(receive(400, true, bytes("{'error':{'code':'content_filter','message':'cut'}}")))
        .extracting(Reply::status, Reply::error)
        .containsExactly(Status.REFUSED, "HTTP 400: cut");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          'total_tokens':37,'completion_tokens_details':{'reasoning_tokens':20}  | 30 | 20
          'total_tokens':57,'completion_tokens_details':{'reasoning_tokens':20}  | 50 | 20
          'total_tokens':57                                                      | 50 | 20
          'reasoning_tokens':40                                                  | 70 | 40
          'total_tokens':57,'prompt_tokens_details':{'cached_tokens':20}         | 30 |
          'total_tokens':57,'cache_creation_input_tokens':20                     | 30 |
          'total_tokens':0                                                       | 30 |
          """)
  void reasoningIsOutputWhereverItIsCounted(String more, int output, Integer reasoning) {
    String usage = "data: {'usage':{'prompt_tokens':7,'completion_tokens':30," + more + "}}\n\n";
    assertThat(stream(delta("'content':'a'"), usage, DONE).usage())
        .extracting(Reply.Usage::output, Reply.Usage::reasoning)
        .containsExactly(output, reasoning);
  }

  @Test
  void aStreamCutShortAndAnEmptyAnswerAreFailures() {
    assertThat(stream(delta("'content':'a'")).status()).isEqualTo(Status.TRUNCATED);
    assertThat(stream(delta("'content':'a'"), "data: {'choices':[{'del").status())
        .isEqualTo(Status.TRUNCATED);
    assertThat(stream(delta("'role':'assistant'"), STOP, DONE))
        .extracting(Reply::status, Reply::firstTokenAt)
        .containsExactly(Status.EMPTY, null);
    assertThat(stream(delta("'content':'a'"), STOP).status()).isEqualTo(Status.OK);
  }

  @ParameterizedTest
  @ValueSource(strings = {"\n", "\r\n", "\r"})
  void noSplitOfTheBytesChangesWhatIsRead(String lineEnd) {
    String text =
        delta("'content':' é\u2028😀 '")
            + "data:{'choices':[{'text':'x'}],\ndata: 'usage':{'completion_tokens':5}}\n\n"
            + DONE
            + delta("'content':'after'");
    byte[] all = bytes(text.replace("\n", lineEnd)).get(0);
    for (int cut = 0; cut <= all.length; cut++) {
      Reply reply =
          receive(
              200,
              true,
              List.of(Arrays.copyOf(all, cut), Arrays.copyOfRange(all, cut, all.length)));
      assertThat(List.of(reply.status(), reply.output().answer(), reply.usage().output()))
          .containsExactly(Status.OK, " é\u2028😀 x", 5);
    }
  }

  @Test
  void aWholeReplyHasNoFirstToken() {
    Reply reply =
        receive(
            200,
            false,
            bytes(
                "{'choices':[{'message':{'content':'hi'},'finish_reason':'stop'}],",
                "'usage':{'completion_tokens':1}}"));
    assertThat(
            Arrays.asList(
                reply.status(), reply.firstTokenAt(), reply.endedAt(), reply.usage().output()))
        .containsExactly(Status.OK, null, 99_000_000L, 1);
    assertThat(receive(200, false, bytes("<html>Welcome</html>")).status()).isEqualTo(Status.ERROR);
    assertThat(receive(404, true, bytes("{'detail':'Not Found'}")).error())
        .isEqualTo("HTTP 404: Not Found");
  }

  @ParameterizedTest
  @CsvSource({
    "chat-stream, true",
    "completions-stream, true",
    "completions-context-full-midstream, true",
    "chat-stream-no-usage, false"
  })
  void realStreamsGiveAChunkPerCountedToken(String name, boolean counted) throws IOException {
    Reply reply =
        receive(
            200,
            true,
            List.of(Files.readAllBytes(Fixtures.real("llm-server/sse/" + name + ".body.txt"))));
    assertThat(reply.status()).isEqualTo(Status.OK);
    assertThat(reply.usage().output())
        .isEqualTo(counted ? reply.output().chunks().withText() : null);
  }

  @Property(seed = "6", tries = 500)
  void noDamageEndsInAnythingButOneReply(@ForAll long seed) {
    Random random = new Random(seed);
    byte[] all =
        bytes(
                delta("'content':'a','tool_calls':[{}]")
                    + "data: {'choices':[],'usage':{'completion_tokens':1234567890}}\n\n"
                    + DONE)
            .get(0);
    IntStream.range(0, 3)
        .forEach(
            i ->
                all[random.nextInt(all.length)] =
                    (byte)
                        (random.nextBoolean()
                            ? random.nextInt(256)
                            : "{}[]\"\n9".charAt(random.nextInt(7))));
    assertThat(receive(200, true, List.of(all)).endedAt()).isPositive();
  }

  @Property(seed = "7", tries = 300)
  void eventsThatRepeatTheirFrameReadAsIfEachWereParsed(@ForAll long seed) {
    Random random = new Random(seed);
    List<String> texts =
        List.of(
            "a",
            "two words",
            "",
            "\u00e9",
            "x\\ny",
            "q\\\"",
            "a','reasoning':'b",
            "a'},'finish_reason':'abort','x':{'y':'");
    List<String> frames =
        List.of(
            "'content':'%s'",
            "'reasoning':'%s'",
            "'content':[{'text':'%s','type':'reasoning'}]",
            "'reasoning':'%1$s','reasoning_content':'%1$s'",
            "'content':'c','reasoning':'%s'");
    List<String> alike = new ArrayList<>();
    List<String> unlike = new ArrayList<>();
    String frame = frames.get(0);
    for (int i = 0; i < 12; i++) {
      frame = random.nextInt(4) == 0 ? frames.get(random.nextInt(frames.size())) : frame;
      String fields = frame.formatted(texts.get(random.nextInt(i == 11 ? 8 : 7)));
      alike.add(delta(fields));
      unlike.add(delta("'n':" + i + "," + fields));
    }
    assertThat(stream(alike.toArray(String[]::new)))
        .usingRecursiveComparison()
        .isEqualTo(stream(unlike.toArray(String[]::new)));
  }
}
