package dev.joulebook.energy.workload;

import static org.assertj.core.api.Assertions.assertThat;

import dev.joulebook.energy.Scene;
import dev.joulebook.energy.flags.Flags;
import dev.joulebook.model.Times;
import dev.joulebook.model.contract.Contract;
import dev.joulebook.model.contract.ContractKey;
import dev.joulebook.model.event.Request;
import dev.joulebook.model.result.Flag;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TpotCheckTest {
  /** Its first token comes after a second. */
  private static Request answer(
      int tokens, int first, Integer reasoning, int gaps, int gapUs, long spanMs) {
    int[] gapsUs = new int[gaps];
    Arrays.fill(gapsUs, gapUs);
    return Request.builder("r", "1", 0, Times.SECOND + spanMs * Times.MILLISECOND)
        .firstTokenAt(Times.SECOND)
        .tokens(7, tokens)
        .firstChunkTokens(first)
        .tokenDetails(null, reasoning)
        .chunkGapsUs(gapsUs)
        .build();
  }

  private static String said(Contract contract, Stream<Request> answers) {
    TpotCheck check = new TpotCheck(contract);
    answers.forEach(answer -> check.add(answer, answer.chunkGapsUs()));
    Flags flags = new Flags();
    check.flag(flags);
    return flags.list().stream().map(Flag::message).findAny().orElse("nothing");
  }

  @ParameterizedTest
  @CsvSource(
      textBlock =
          """
          # tokens, in the first chunk, reasoning, gaps, gap in us, span in ms
          10,   1,    ,  9, 50000,  450, nothing
          5,    1,    ,  1, 50000,   50, nothing
          100,  1,    ,  9, 50000, 4950, nothing
          210,  201, 200, 9, 50000, 450, nothing
          40,   4,    ,  9, 50000,  450, nothing
          240,  204, 200, 9, 50000, 450, nothing
          210,  1,    ,  9, 50000,  450, up to 23.22 tokens for each chunk gap
          30,   1,    ,  9, 50000,  450, too low
          210,  21, 200, 9, 50000,  450, too low
          10,   1,    , 29, 50000, 1450, too high
          10,   1,    ,  9,    50,  450, too high
          10,   1,    ,  9,     0,  450, too high
          30,   1,    , 29,    40,    1, one burst
          30,   30,   , 29,     0,    0, one burst
          """)
  void tpotIsHeldAgainstTheGaps(
      int tokens, int first, Integer reasoning, int gaps, int gapUs, long spanMs, String message) {
    assertThat(
            said(Contract.EMPTY, Stream.of(answer(tokens, first, reasoning, gaps, gapUs, spanMs))))
        .contains(message);
  }

  @Test
  void aRunIsFlaggedForItsOkRequestsOnly() {
    String hidden =
        "'first_token_at':%d,'output_tokens':210,'chunk_gaps_us':[500000,500000]"
            .formatted(Scene.at(1));

    assertThat(new Scene("").request("a", 0, 2, hidden).flags()).contains("TPOT_GAPS_DISAGREE");
    assertThat(new Scene("").request("a", 0, 2, hidden + ",'status':'refused'").flags())
        .contains("NO_SUCCESSES")
        .doesNotContain("TPOT_GAPS_DISAGREE");
  }

  @Test
  void packedChunksAreAKnownReasonWhereTheTextWasSeenOrTheUserSaysSo() {
    for (Contract contract :
        List.of(
            Contract.EMPTY.with(ContractKey.SOURCE, "bench"),
            Contract.EMPTY.with(ContractKey.TAGS, List.of("multi-token-chunks")))) {
      assertThat(said(contract, Stream.of(answer(30, 1, null, 9, 50_000, 450))))
          .isEqualTo("nothing");
      assertThat(said(contract, Stream.of(answer(210, 21, 200, 9, 50_000, 450))))
          .contains("too low");
    }
  }

  @ParameterizedTest
  @CsvSource({"99, 1 of 100 streamed answers", "100, nothing"})
  void oneAnswerInAHundredIsEnough(int good, String message) {
    Stream<Request> answers =
        Stream.concat(
            Collections.nCopies(good, answer(10, 1, null, 9, 50_000, 450)).stream(),
            Stream.of(answer(210, 1, null, 9, 50_000, 450)));
    assertThat(said(Contract.EMPTY, answers)).startsWith(message);
  }
}
