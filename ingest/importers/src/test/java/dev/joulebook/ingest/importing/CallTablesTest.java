package dev.joulebook.ingest.importing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import dev.joulebook.model.Times;
import dev.joulebook.model.event.Call;
import dev.joulebook.model.event.Reject;
import dev.joulebook.model.event.Request;
import dev.joulebook.model.event.Service;
import dev.joulebook.model.event.Status;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Tables of calls, our own events of production traffic, and the files that describe services. */
class CallTablesTest {
  private static final long START = 1_772_445_600_000_000_000L;
  private static final String TABLE =
      """
      app,customer,begin,latency (s),ttft_ms,prompt_tokens,completion_tokens,http_status,error,prompt
      chat,a,2026-03-02T10:00:00Z,2,250,100,20,200,,SECRET
      chat,a,2026-03-02T10:00:00Z,2,250,100,20,200,,SECRET
      chat,b,2026-03-02T10:00:01Z,1,,,,429,too long: SECRET,SECRET
      chat,b,2026-03-02T10:00:01Z,1,,SECRET,,200,,
      """;

  private Imports imports;

  @BeforeEach
  void start(@TempDir Path folder) {
    imports = new Imports(folder);
  }

  @Test
  void aMappedTableLoadsAndMayGrow() {
    imports
        .calls(null, null, null, "service=app", "tenant=customer", "sent_at=begin")
        .load("calls.csv", TABLE);
    assertThat(imports.all(Call.class))
        .extracting(
            Call::tenant,
            call -> call.endedAt() - START,
            Call::firstTokenAt,
            Call::status,
            Call::error)
        .containsExactly(
            tuple("a", 2 * Times.SECOND, START + 250_000_000, Status.OK, null),
            tuple("a", 2 * Times.SECOND, START + 250_000_000, Status.OK, null),
            tuple("b", 2 * Times.SECOND, null, Status.ERROR, "429"));
    assertThat(imports.all(Reject.class)).extracting(Reject::line).containsExactly(5L);
    assertThat(imports.everything()).doesNotContain("SECRET");

    imports.load("calls.csv", TABLE + "chat,c,2026-03-02T10:00:02Z,1,,1,1,200,,\n");
    assertThat(imports.all(Call.class)).extracting(Call::id).hasSize(4).doesNotHaveDuplicates();
  }

  @Test
  void objectsAreATableToo() {
    imports
        .calls(null, null, "chat", "sent_at=ts")
        .load(
            "calls.jsonl",
            "{'ts':1772445600,'latency_s':1.5,'task':'t','success':false,'error':'no: SECRET'}\n");
    assertThat(imports.all(Call.class))
        .extracting(Call::service, Call::endedAt, Call::inferSteps, Call::status, Call::error)
        .containsExactly(tuple("chat", START + 1_500_000_000, true, Status.ERROR, null));
  }

  @Test
  void aTableIsARunsUnlessItIsSaidToBeCalls() {
    String table = "service,sent_at,ended_at\nchat,1772445600,1772445602\n";
    imports.load("table.csv", table);
    assertThat(imports.all(Request.class)).hasSize(1);
    assertThat(imports.notes).anyMatch(note -> note.endsWith("--from calls"));
    assertThat(imports.calls("calls", null, null).load("table.csv", table).all(Call.class))
        .hasSize(1);
    assertThatThrownBy(() -> imports.load("table.csv", table.replace("service", "app")))
        .hasMessageContaining("--service NAME");
  }

  @Test
  void aServiceThatNothingTakesIsRefused() {
    imports.calls(null, null, "chat");
    assertThatThrownBy(() -> imports.load("owners.csv", "match,team\nnamespace=a,b\n"))
        .hasMessageContaining("--service and --call-map are for");
  }

  @Test
  void eventsAndVerdictsAreStoredOnce() {
    String events =
        """
        {'type':'call','service':'chat','id':'1','sent_at':1772445600,'ended_at':1772445601,'prompt':'SECRET'}
        {'type':'span','service':'chat','trace':'a','id':'b','sent_at':1772445600,'ended_at':1772445601}
        {'type':'verdict','service':'chat','task':'1','passed':true}
        {'type':'service','service':'chat','valid_from':1772445600,'slo_ttft_ms':500}
        """;
    imports
        .load("events.jsonl", events)
        .load("events.jsonl", events)
        .load("graded.csv", "service,task,passed\nchat,1,yes\n");
    assertThat(imports.events)
        .extracting(event -> event.getClass().getSimpleName())
        .containsExactly("Span", "ServiceVerdict", "Service", "Call");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "services:\n  - service: chat\n    model: m\n    slo_ttft_ms: 0.5 s\n",
        "service: chat\nmodel: m\nslo_ttft_ms: 500\n",
        "service,model,slo_ttft (s)\nchat,m,0.5\n",
        "type,service,model,slo_ttft_ms\nservice,chat,m,500\n"
      })
  void aServiceIsWrittenAsTheFleetsOtherTermsAre(String text) {
    assertThat(imports.load("services", text).all(Service.class))
        .extracting(Service::service, Service::validFrom, Service::model, Service::sloTtftMs)
        .containsExactly(tuple("chat", Times.BEGINNING, "m", 500.0));
  }

  @Test
  void aServiceIsCorrectedOnlyOnRequest() {
    String first = "services:\n  - {service: chat, slo_ttft_ms: 500}\n";
    imports.load(
        "fleet.yaml", first + "  - {service: chat, valid_from: 2026-03-01, slo_ttft_ms: 900}\n");
    assertThatThrownBy(() -> imports.load("fleet.yaml", first.replace("500", "400")))
        .hasMessageContaining("differ in slo_ttft_ms")
        .hasMessageContaining("--replace");

    imports.prune = true;
    assertThat(imports.load("fleet.yaml", first.replace("500", "400")).all(Service.class))
        .extracting(Service::sloTtftMs, Service::version)
        .containsExactly(tuple(500.0, 0), tuple(900.0, 0), tuple(400.0, 1), tuple(400.0, 1));
  }

  @Test
  void aMisspeltLimitIsRefused() {
    assertThatThrownBy(
            () -> imports.load("services.csv", "service,slo_e2e_ms,slo_tft_ms\nchat,9000,500\n"))
        .hasMessageContaining("did you mean slo_ttft_ms");
  }
}
