package dev.joulebook.ingest.bench;

import static org.assertj.core.api.Assertions.assertThat;

import dev.joulebook.ingest.Fixtures;
import dev.joulebook.ingest.importing.Tokenizer;
import dev.joulebook.ingest.load.Attempt;
import dev.joulebook.ingest.load.Chunks;
import dev.joulebook.ingest.load.Reply;
import dev.joulebook.ingest.load.Transport;
import dev.joulebook.ingest.openai.Target;
import dev.joulebook.ingest.workload.AnswerCheck;
import dev.joulebook.ingest.workload.Message;
import dev.joulebook.ingest.workload.Task;
import dev.joulebook.model.Times;
import dev.joulebook.model.contract.ContractHistory;
import dev.joulebook.model.contract.ContractKey;
import dev.joulebook.model.event.Event;
import dev.joulebook.model.event.Phase;
import dev.joulebook.model.event.ProducerFlag;
import dev.joulebook.model.event.Request;
import dev.joulebook.model.event.RunEnd;
import dev.joulebook.model.event.Status;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RecorderTest {
  private static final String PROMPT = " aa bb cc dd ee ff gg hh ii jj kk ll mm nn oo pp";

  @TempDir Path folder;

  private Recorder recorder(Tokenizer tokenizer) throws IOException {
    return new Recorder(
        "r",
        new Target(
            Fixtures.settings(folder, "url: 127.0.0.1, model: m, header: {Authorization: hunter2}"),
            Map.of()),
        tokenizer);
  }

  private static Attempt attempt(Integer usage, String error, String... chunks) {
    String text = String.join("", chunks);
    Chunks came = new Chunks();
    for (String chunk : chunks) {
      came.addText((came.size() + 1) * Times.SECOND, chunk.length(), false);
    }
    Reply.Output output = new Reply.Output(came, text.length(), 0, false, text, text);
    Reply reply =
        new Reply(
            0,
            came.at(0),
            came.lastTextAt(),
            error == null ? Status.OK : Status.ERROR,
            error,
            200,
            0,
            output,
            new Reply.Usage(usage, usage, null, null, null));
    Task task =
        new Task(
            null,
            List.of(new Task.Step(List.of(Message.user(PROMPT)), 9, true, 0)),
            new AnswerCheck(AnswerCheck.Kind.CONTAINS, "ab"),
            0);
    return new Attempt(
        new Transport.Call("1", task.steps().get(0).messages(), 9, true),
        "1",
        task,
        0,
        1,
        Phase.MEASURE,
        null,
        reply);
  }

  @Test
  void tokensInTheFirstChunkAreKeptOutOfTpot() throws IOException {
    assertThat(
            recorder(null)
                .record(attempt(6, null, " aa bb cc dd", " ee", " ff"))
                .firstChunkTokens())
        .isEqualTo(4);
    assertThat(recorder(null).record(attempt(4, null, " wonderful", "l", "y")).firstChunkTokens())
        .as("a stop token is no second token")
        .isEqualTo(1);
  }

  @Test
  void theTokenizerCountsTheWholeTextWithNoStartToken() throws IOException {
    Recorder recorder = recorder(new Tokenizer(Fixtures.real("llm-server/tokenizer")));
    assertThat(recorder.record(attempt(null, null, " a", "b", " c", "d")))
        .extracting(Request::inputTokens, Request::outputTokens)
        .containsExactly(16, 2);
    assertThat(Event.only(ProducerFlag.class, recorder.conclusion(true))).isEmpty();
  }

  @Test
  void withoutUsageOrTokenizerCountsAreFlaggedEstimatesAndChecksGiveAccuracy() throws IOException {
    Recorder recorder = recorder(null);
    assertThat(recorder.record(attempt(null, null, "a", "b", "c")))
        .extracting(Request::outputTokens, Request::passed)
        .containsExactly(3, true);
    assertThat(recorder.record(attempt(1, null, "wrong")).passed()).isFalse();
    List<Event> conclusion = recorder.conclusion(true);
    assertThat(Event.only(ProducerFlag.class, conclusion))
        .extracting(ProducerFlag::code)
        .containsExactly("ESTIMATED_TOKENS");
    assertThat(ContractHistory.among(conclusion).current().number(ContractKey.ACCURACY))
        .isEqualTo(0.5);
    assertThat(RunEnd.among(conclusion)).contains(new RunEnd("r", 2, 0));
  }

  @Test
  void tokensThatTheTokenizerDoesNotFindAreFlaggedAndKeptOutOfTpot() throws IOException {
    Recorder recorder = recorder(new Tokenizer(Fixtures.real("llm-server/tokenizer")));
    assertThat(recorder.record(attempt(4, null, " aa bb", " cc dd")).firstChunkTokens())
        .isEqualTo(2);
    assertThat(Event.only(ProducerFlag.class, recorder.conclusion(true))).isEmpty();

    assertThat(recorder.record(attempt(12, null, " aa bb", " cc dd")).firstChunkTokens())
        .isEqualTo(10);
    assertThat(Event.only(ProducerFlag.class, recorder.conclusion(true)))
        .extracting(ProducerFlag::code)
        .containsExactly("TPOT_GAPS_DISAGREE");
  }

  @Test
  void aStoredErrorHoldsNeitherKeyNorPrompt() throws IOException {
    assertThat(
            recorder(null).record(attempt(1, "bad key hunter2 for input:" + PROMPT, "a")).error())
        .isEqualTo("bad key *** for input: [the prompt]");
    assertThat(recorder(null).record(attempt(1, "engine died", "a")).error())
        .isEqualTo("engine died");
  }

  @ParameterizedTest
  @CsvSource({
    "64, 184, true",
    "64, 83, false",
    "16, 35, false",
    "4000, 4300, false",
    "4000, 2048, true"
  })
  void promptsFarFromTheLengthAskedForAreFlagged(int asked, int counted, boolean flagged) {
    Attempt plain = attempt(counted, null, "a");
    Task task =
        new Task(null, List.of(new Task.Step(plain.call().messages(), 9, true, 0, asked)), null, 0);
    PromptLengths lengths = new PromptLengths();

    lengths.add(new Attempt(plain.call(), "1", task, 0, 1, Phase.MEASURE, null, plain.reply()));

    assertThat(lengths.mismatch().isPresent()).isEqualTo(flagged);
  }
}
