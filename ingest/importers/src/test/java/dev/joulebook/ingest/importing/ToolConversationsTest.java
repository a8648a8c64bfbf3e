package dev.joulebook.ingest.importing;

import static org.assertj.core.api.Assertions.assertThat;

import dev.joulebook.model.Times;
import dev.joulebook.model.event.Request;
import dev.joulebook.model.event.Status;
import dev.joulebook.model.event.Totals;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Which of a tool's requests are one task, and which are no success. */
class ToolConversationsTest {
  private Imports imports;

  @BeforeEach
  void open(@TempDir Path folder) {
    imports = new Imports(folder);
  }

  private static String turn(String session, int index, int second) {
    long sent = Specimens.TEN + second * Times.SECOND;
    return "{'metadata':{'x_correlation_id':'%s','conversation_id':'c','turn_index':%d,'benchmark_phase':'profiling','request_start_ns':%d,'request_end_ns':%d},'metrics':{}}\n"
        .formatted(session, index, sent, sent + 2 * Times.SECOND);
  }

  private List<String> places(String name, String... lines) {
    return imports.load(name, String.join("", lines)).all(Request.class).stream()
        .map(request -> request.task() + " " + request.step())
        .toList();
  }

  @Test
  void aResumedConversationCountsFromItsFirstMeasuredTurn() {
    assertThat(
            places(
                "profile_export.jsonl",
                turn("a", 7, 4),
                turn("a", 5, 0).replace("profiling", "warmup"),
                turn("a", 6, 2),
                turn("b", 8, 6)))
        .containsExactly("a 1", "null 0", "a 0", "null 0");
  }

  @Test
  void aReplayIsAnotherTaskEvenUnderTheSameSession() {
    assertThat(
            places(
                "profile_export.jsonl",
                turn("a", 0, 0),
                turn("b", 0, 1),
                turn("a", 1, 2),
                turn("b", 1, 3),
                turn("a", 0, 4),
                turn("a", 1, 6)))
        .containsExactly("a 0", "b 0", "a 1", "b 1", "a#2 0", "a#2 1");
  }

  @Test
  void aTurnThatCannotBeReadLeavesItsStepEmpty() {
    assertThat(places("profile_export.jsonl", turn("a", 3, 0), "{'metadata':\n", turn("a", 5, 4)))
        .containsExactly("a 0", "a 2");
  }

  @Test
  void turnsWithIdsOfTheirOwnFollowEachOtherInTime() {
    assertThat(
            places(
                "profile_export.jsonl",
                turn("a", 0, 0),
                turn("b", 0, 1),
                turn("c", 1, 2),
                turn("d", 1, 3),
                turn("e", 2, 3)))
        .containsExactly("a 0", "b 0", "a 1", "b 1", "null 0");
  }

  @Test
  void guidellmsTurnsAreOneTask() {
    assertThat(
            places(
                "b.json",
                Specimens.GUIDELLM
                    .replace(
                        "'info':{'timings':{'targeted",
                        "'info':{'conversation_id':'k','turn_index':0,'timings':{'targeted")
                    .replace(
                        "'info':{'error'", "'info':{'conversation_id':'k','turn_index':1,'error'")))
        .containsExactly("k 0", "k 1", "null 0");
  }

  @ParameterizedTest
  @CsvSource({
    "content_filter,REFUSED",
    "SAFETY,REFUSED",
    "abort,CANCELLED",
    "error,ERROR",
    "eos_token,OK"
  })
  void theEndpointsClientsFinishReasonGivesTheStatus(String reason, Status status) {
    imports.load(
        "run/events.jsonl",
        Specimens.CLIENT_EVENTS.replaceAll("'stop'|'length'", "'" + reason + "'"));
    assertThat(imports.all(Request.class))
        .filteredOn(request -> request.id().equals("a"))
        .extracting(Request::status)
        .containsExactly(status);
  }

  @Test
  void aSummarysFilteredAndAbortedAnswersAreNoSuccesses() {
    imports.load(
        "result_summary.json",
        "{'n_samples_issued':10,'n_samples_completed':10,'n_samples_failed':0,'duration_ns':1e9,'finish_reason_counts':{'stop':6,'length':1,'content_filter':2,'abort':1}}");
    assertThat(imports.all(Totals.class)).extracting(Totals::okRequests).containsExactly(7L);
  }

  @Test
  void inferencePerfsRawReplyShowsAnAbortButAStopStringDoesNot() {
    assertThat(
            statusesOfRawReplies(
                "{\\'finish_reason\\':null} {\\'finish_reason\\':\\'abort\\'}",
                "{\\'finish_reason\\':\\'stop\\',\\'stop_reason\\':\\'error\\'}"))
        .containsExactly(Status.CANCELLED, Status.OK);
  }

  @Test
  void inferencePerfsRawReplyShowsARefusalButAnAnswerAboutOneDoesNot() {
    assertThat(
            statusesOfRawReplies(
                "data: {\\'finish_reason\\':\\'content_filter\\'}",
                "{\\'refusal\\':null,\\'content\\':\\'\\\\\\'finish_reason\\\\\\':\\\\\\'refusal\\\\\\'\\'}"))
        .containsExactly(Status.REFUSED, Status.OK);
  }

  private List<Status> statusesOfRawReplies(String first, String second) {
    String row =
        "{'start_time':%d,'end_time':9,'request':'','info':{'output_tokens':2},'response':'%s'}";
    imports.load(
        "per_request_lifecycle_metrics.json",
        "[%s,%s]".formatted(row.formatted(1, first), row.formatted(2, second)));
    return imports.all(Request.class).stream().map(Request::status).toList();
  }
}
