package dev.joulebook.server.supervision;

import static org.assertj.core.api.Assertions.assertThat;

import dev.joulebook.model.Times;
import org.junit.jupiter.api.Test;

class CheckpointPaceTest {
  /** About to overflow, as a real one may. */
  private long nanos = Long.MAX_VALUE - 5 * Times.SECOND;

  private final CheckpointPace pace = new CheckpointPace(Clocks.reading(() -> nanos));

  private int turnsIn(int seconds) {
    int turns = 0;
    for (int look = 0; look < 4 * seconds; look++, nanos += Times.SECOND / 4) {
      turns += pace.takeTurn() ? 1 : 0;
    }
    return turns;
  }

  @Test
  void checkpointsComeEverySecondAfterAStartOrADemandAndThenStop() {
    assertThat(turnsIn(60)).isEqualTo(20);
    assertThat(pace.isBrisk()).isFalse();

    long seenAt = nanos;
    pace.demand(seenAt);
    assertThat(turnsIn(10)).isEqualTo(10);
    // The same sign again, and an older one, neither add time nor take any.
    pace.demand(seenAt);
    pace.demand(seenAt - 15 * Times.SECOND);
    assertThat(turnsIn(60)).isEqualTo(10);
  }
}
