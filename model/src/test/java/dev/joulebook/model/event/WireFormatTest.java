package dev.joulebook.model.event;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class WireFormatTest {
  private static final String REQUEST =
      "{'type':'request','run':'r','id':'1','sent_at':1772445600000000000,'ended_at':1772445601000000000";

  private static Event read(String json) {
    return EventReader.read(json.replace('\'', '"'));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "{'type':'run','run':'r','model':'m','hosts':['a','b'],'slo_ttft_ms':0.5,'accuracy':null,'override':true,'version':2}",
        "{'type':'request','run':'r','id':'1','task':'t','step':1,'steps':2,'attempt':3,'class':'chat','phase':'warmup',"
            + "'scheduled_at':1772445599000000000,'sent_at':1772445600000000001,'first_token_at':1772445600500000000,"
            + "'ended_at':1772445601000000000,'input_tokens':4,'output_tokens':5,'first_chunk_tokens':2,'cached_tokens':1,"
            + "'reasoning_tokens':3,'status':'truncated','error':'é','passed':false,'chunk_gaps_us':[1,2],'version':1}",
        "{'type':'power','host':'h','meter':'m','boundary':'node_dc','sampled_at':1772445600000000000,'watts':'NaN','joules_total':0.1,'source':'s'}",
        "{'type':'verdict','run':'r','task':'t','passed':true}",
        "{'type':'run_end','run':'r','requests':3}",
        "{'type':'totals','run':'r','duration_s':1.5,'attempts':2,'ok_requests':1,'output_tokens':9,'ttft_p99_ms':2.5}",
        "{'type':'reported_figure','run':'r','name':'n','reported':1.5,'explanation':'e'}",
        "{'type':'flag','run':'r','code':'C','message':'m'}",
        "{'type':'reject','id':'i','origin':'o','line':2,'code':'C','reason':'r'}"
      })
  void everyEventIsWrittenAsItWasRead(String json) {
    assertThat(EventWriter.line(read(json))).isEqualTo(json.replace('\'', '"'));
  }

  @Test
  void fingerprintsNeverChangeBecauseFilesStoreThem() {
    assertThat(((Request) read(REQUEST + ",'chunk_gaps_us':[5]}")).fingerprint())
        .isEqualTo(5858848108268981730L);
  }

  @Test
  void aStatedDefaultIsTheSameRequest() {
    assertThat(read(REQUEST + ",'task':'1','status':'ok','attempt':1,'prompt':'never stored'}"))
        .isEqualTo(read(REQUEST + "}"));
  }

  @Test
  void anErrorWithoutAStatusIsNoSuccess() {
    assertThat(((Request) read(REQUEST + ",'error':'boom'}")).status()).isEqualTo(Status.ERROR);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      value = {
        ",'output_tokens':-1}|at least 0",
        ",'output_tokens':1.5}|whole number",
        ",'status':'fine'}|one of ok",
        ",'first_token_at':1772445700000000000}|not between",
        ",'step':2,'steps':2}|count from 0",
        ",'chunk_gaps_us':[-1]}|negative",
        ",'id':'2'}|two values",
        ",'prompt':secret|cut-off JSON"
      })
  void aBadRequestIsRefusedWithItsCause(String rest, String cause) {
    assertThatThrownBy(() -> read(REQUEST + rest))
        .hasMessageContaining(cause)
        .hasMessageNotContaining("secret");
  }

  @ParameterizedTest
  @CsvSource({
    "acelerators, accelerators",
    "hour_price, accelerator_hour_price",
    "slo_ttft, slo_ttft_ms",
    "host, hosts"
  })
  void anUnknownContractKeyNamesTheNearest(String typed, String meant) {
    assertThatThrownBy(() -> read("{'type':'run','run':'r','" + typed + "':1}"))
        .hasMessageContaining("did you mean " + meant + "?");
  }
}
