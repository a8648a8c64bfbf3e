package dev.joulebook.energy.flags;

import static org.assertj.core.api.Assertions.assertThat;

import dev.joulebook.model.Fingerprint;
import dev.joulebook.model.result.Flag;
import java.util.List;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;

class FlagsTest {
  private static long digest(Consumer<Flags> raising) {
    Flags flags = new Flags();
    raising.accept(flags);
    Fingerprint digest = new Fingerprint();
    flags.addTo(digest);
    return digest.value();
  }

  @Test
  void eachReasonArgumentAndProducersTextChangesTheDigest() {
    FlagMessage meter = Phrase.METER.of("wall", "pdu", "h");
    assertThat(
            List.of(
                digest(flags -> {}),
                digest(flags -> flags.raise(FlagReason.FEW_READINGS, meter, 3)),
                digest(flags -> flags.raise(FlagReason.FEW_READINGS, meter, 4)),
                digest(flags -> flags.raise(FlagReason.FEW_NEW_VALUES, meter, 3)),
                digest(
                    flags ->
                        flags.raise(
                            FlagReason.FEW_READINGS, Phrase.METER.of("wall", "pdu", "g"), 3)),
                digest(flags -> flags.raise(FlagReason.STRAY_VERDICTS, List.of("a", "b"))),
                digest(flags -> flags.raise(FlagReason.STRAY_VERDICTS, List.of("ab"))),
                digest(flags -> flags.passOn("MINE", "one")),
                digest(flags -> flags.passOn("MINE", "two")),
                digest(flags -> flags.passOn("YOURS", "one"))))
        .doesNotHaveDuplicates();
  }

  @Test
  void orderAndRepeatsDoNot() {
    Consumer<Flags> one = flags -> flags.raise(FlagReason.TASKS_UNGRADED, 1);
    Consumer<Flags> other = flags -> flags.raise(FlagReason.TASKS_UNGRADED, 2);
    assertThat(digest(one.andThen(other))).isEqualTo(digest(other.andThen(one).andThen(other)));
  }

  @Test
  void argumentsAreSpelledForPeopleAndUsersTextStaysText() {
    Flags flags = new Flags();
    flags.raise(FlagReason.METER_HAS_GAPS, Phrase.METER.of("gpu", "{} $1", "h\\"), 1 / 3.0, 0.95);
    flags.raise(FlagReason.TOO_MANY_REQUESTS, 1200, 1100L);
    flags.raise(
        FlagReason.LIMIT_LACKS_MEASURE, List.of(Phrase.PER_USER_SPEED, Phrase.OUTPUT_TOKENS));
    assertThat(flags.list())
        .extracting(flag -> flag.code() + ": " + flag.message().replaceFirst(";.*", ""))
        .containsExactly(
            "INCOMPLETE_RUN: 1,200 requests arrived but run_end says 1100",
            "LOW_COVERAGE: The gpu meter {} $1 on h\\ covers 33.33% of the window, below min_coverage (95%)",
            "SLO_UNMEASURABLE: A limit counts as missed where a per-user speed or output_tokens is lacking");
  }

  @Test
  void aCodeShowsThreeOfItsMessages() {
    Flags flags = new Flags();
    List.of("E.", "B.", "A.", "D.", "C.", "A.").forEach(text -> flags.passOn("MINE", text));
    assertThat(flags.list()).containsExactly(new Flag("MINE", "A. B. C. (And 2 more like these.)"));
  }
}
