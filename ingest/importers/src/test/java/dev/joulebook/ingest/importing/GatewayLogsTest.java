package dev.joulebook.ingest.importing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.joulebook.model.Times;
import dev.joulebook.model.event.Call;
import dev.joulebook.model.event.Reject;
import dev.joulebook.model.event.Status;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class GatewayLogsTest {
  private static final long START = 1_772_445_600_000_000_000L;
  private static final String PAYLOAD =
      ("{'id':'r-1','trace_id':'t-1','call_type':'acompletion','stream':true,'status':'success','cache_hit':null,"
          + "'startTime':1772445600.0,'completionStartTime':1772445600.25,'endTime':1772445602.0,"
          + "'model':'llama','model_group':'chat','prompt_tokens':100,'completion_tokens':20,"
          + "'metadata':{'user_api_key_team_alias':'search','user_api_key_user_email':'SECRET',"
          + "'usage_object':{'prompt_tokens_details':{'cached_tokens':60}}},'request_tags':['eu','x'],"
          + "'end_user':'SECRET','requester_ip_address':'SECRET','messages':[{'content':'SECRET'}],"
          + "'response':{'choices':[{'message':{'content':'SECRET'},'finish_reason':'stop'}]},"
          + "'error_information':{'error_class':'','error_message':'SECRET'}}");
  private static final String ACCESS =
      "{'start_time':'2026-03-02T10:00:00.000Z','duration':2000,'response_code':200,'response_flags':'-',"
          + "'gen_ai.request.model':'chat','gen_ai.response.model':'llama','gen_ai.usage.input_tokens':100,"
          + "'gen_ai.usage.output_tokens':'20','token_latency_ttft':250,'x-request-id':'r-1',"
          + "'x-tenant':'search','x-forwarded-for':'SECRET'}";

  private Imports imports;

  @BeforeEach
  void start(@TempDir Path folder) {
    imports = new Imports(folder);
  }

  @AfterEach
  void nothingPrivateIsKept() {
    assertThat(imports.everything()).doesNotContain("SECRET");
  }

  private List<Call> load(String... lines) {
    return imports.load("log.json", String.join("\n", lines) + "\n").all(Call.class);
  }

  @Test
  void aPayloadAndItsSpendLogAreOneCall() {
    assertThat(load(PAYLOAD))
        .containsExactly(
            Call.builder("chat", "r-1", START, START + 2 * Times.SECOND)
                .tenant("search")
                .task("t-1")
                .firstTokenAt(START + 250_000_000)
                .tokens(100, 20)
                .set("cached_tokens", 60)
                .set("model", "llama")
                .set("response_id", "r-1")
                .set("infer_steps", true)
                .build());
    String metadata =
        "{'user_api_key_team_alias':'search','additional_usage_values':{'prompt_tokens_details':{'cached_tokens':60}}}";
    String row =
        "{'request_id':'r-1','session_id':'t-1','call_type':'acompletion','cache_hit':'None','team_id':'7',"
            + "'startTime':'2026-03-02 10:00:00','completionStartTime':'2026-03-02 10:00:00.25',"
            + "'endTime':'2026-03-02 10:00:02','model':'llama','model_group':'chat','user':'SECRET',"
            + "'prompt_tokens':100,'completion_tokens':20,'metadata':'%s'}"
                .formatted(metadata.replace("'", "\\'"));
    assertThat(load("{'data':[", row, "],'total':1}")).hasSize(1);
    assertThat(load("[", PAYLOAD + ",", row, "]")).hasSize(1);
    imports.calls("litellm", null, null);
    assertThat(
            load(
                "request_id,call_type,startTime,completionStartTime,endTime,model,model_group,session_id,prompt_tokens,completion_tokens,metadata,messages",
                "r-1,acompletion,2026-03-02 10:00:00,2026-03-02 10:00:00.25,2026-03-02 10:00:02,llama,chat,t-1,100,20,'%s',SECRET"
                    .formatted(metadata.replace("'", "''"))))
        .hasSize(1);
    assertThat(imports.all(Reject.class)).isEmpty();
  }

  @Test
  void cacheHitsAndToolsAreNoCalls() {
    String noTokens = PAYLOAD.replace(":100", ":0").replace(":20", ":0").replace(":60", ":0");
    assertThat(
            load(
                PAYLOAD.replace("'cache_hit':null", "'cache_hit':true"),
                noTokens.replace("acompletion", "call_mcp_tool")))
        .isEmpty();
    assertThat(imports.everything())
        .contains("1 request answered from the gateway's cache", "1 request with no model call");
  }

  @Test
  void anAnswerThatWasNotStreamedHasNoFirstToken() {
    assertThat(
            load(
                PAYLOAD.replace("1772445600.25", "1772445602.0"),
                PAYLOAD.replace("'stream':true", "'stream':false").replace("r-1", "r-2")))
        .extracting(Call::firstTokenAt)
        .containsExactly(null, null);
  }

  @Test
  void failedAttemptsUnderOneIdStayApart() {
    String failed =
        PAYLOAD
            .replace("success", "failure")
            .replace("'error_class':''", "'error_class':'Timeout'");
    assertThat(load(failed.replace("1772445602.0", "1772445601.0"), failed, PAYLOAD))
        .extracting(Call::id, Call::status, Call::error)
        .containsExactly(
            tuple("r-1@1772445601000", Status.TIMEOUT, "Timeout"),
            tuple("r-1@1772445602000", Status.TIMEOUT, "Timeout"),
            tuple("r-1", Status.OK, null));
  }

  @Test
  void aBadEntryCostsOnlyItself() {
    assertThat(
            load(
                PAYLOAD.replace("1772445600.0", "'SECRET'"),
                PAYLOAD.substring(0, 400) + " SECRET",
                "SECRET",
                PAYLOAD))
        .hasSize(1);
    assertThat(imports.all(Reject.class)).extracting(Reject::line).containsExactly(1L, 2L, 3L);
    assertThat(imports.all(Reject.class).get(0).reason()).startsWith("startTime is not a time");
  }

  @Test
  void theMappingReachesIntoAnEntry() {
    imports.calls(null, "tenant: request_tags\ntask: metadata.job", "support");
    assertThat(load(PAYLOAD))
        .extracting(Call::service, Call::tenant, Call::task)
        .containsExactly(tuple("support", "eu", null));
    assertThat(imports.notes).anyMatch(note -> note.contains("nothing in it has metadata.job"));
  }

  @Test
  void anAccessLogHasCallsAndOtherRoutes() {
    imports.calls(null, "tenant: x-tenant", null);
    assertThat(
            load(
                ACCESS,
                "{'start_time':'2026-03-02T10:00:00Z','duration':1,'response_code':200,'gen_ai.request.model':null}"))
        .containsExactly(
            Call.builder("chat", "r-1", START, START + 2 * Times.SECOND)
                .tenant("search")
                .firstTokenAt(START + 250_000_000)
                .tokens(100, 20)
                .set("model", "llama")
                .build());
    assertThat(imports.everything()).contains("ignored 1 request");
  }

  @ParameterizedTest
  @CsvSource({
    "429, -, ERROR",
    "504, UT, TIMEOUT",
    "0, DC, CANCELLED",
    "200, DC, OK",
    "200, UC, TRUNCATED",
    "503, 'UF,URX', ERROR"
  })
  void envoysCodeAndFlagsGiveTheStatus(String code, String flags, Status status) {
    assertThat(load(ACCESS.replace(":200,", ":" + code + ",").replace("'-'", "'" + flags + "'")))
        .extracting(Call::status)
        .containsExactly(status);
  }
}
