package dev.joulebook.energy.service;

import java.util.ArrayList;
import java.util.Arrays;
import dev.joulebook.model.event.Call;
import java.util.Collections;
import java.util.stream.IntStream;
import java.util.List;
import java.util.Random;
import java.util.Set;
import dev.joulebook.model.event.Span;
import org.junit.jupiter.api.Test;
import dev.joulebook.model.Times;
import java.util.TreeSet;
import static org.assertj.core.api.Assertions.assertThat;

import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

class TraceCallsTest {
  private static final long START = 1_772_445_600L * Times.SECOND;

  private static Span.Builder span(String id, String parent) {
    return Span.builder("s", "t", id, START, START + Times.SECOND).set("parent", parent);
  }

  private static List<String> ids(Span.Builder... spans) {
    return TraceCalls.of(Arrays.stream(spans).map(Span.Builder::build).toList()).stream().map(Call::id).toList();
  }

  @Test
  void aFailedAttemptBelowAGatewayIsACallAndAnAnswerWithoutUsageIsNot() {
    assertThat(ids(span("gateway", null).set("output_tokens", 5), span("first", "gateway").set("error", "503"), span("second", "gateway")))
        .containsExactly("t:first", "t:gateway");
    assertThat(ids(span("gateway", null).set("error", "503"), span("engine", "gateway").set("error", "503"))).containsExactly("t:engine");
  }

  @Test
  void anEvaluationReachesTheCallFromAboveAndFromBelow() {
    Span call = span("call", "agent").set("output_tokens", 5).build();
    for (Span judge : List.of(span("agent", null).set("model_call", false).set("passed", false).build(),
        span("grader", "call").set("model_call", false).set("passed", false).build())) {
      assertThat(TraceCalls.of(List.of(call, judge))).extracting(Call::passed).containsExactly(false);
    }
  }

  @Test
  void aCircleOfParentsEnds() {
    assertThat(ids(span("a", "b").set("output_tokens", 1), span("b", "a").set("model_call", false), span("c", "c").set("output_tokens", 1)))
        .containsExactly("t:a", "t:c");
  }

  @Property(tries = 200, seed = "17")
  void theCallsAreTheDeepestSpansWithUsageInAnyOrderAndWithRepeats(@ForAll long seed) {
    Random random = new Random(seed);
    int size = 1 + random.nextInt(12);
    int[] parents = IntStream.range(0, size).map(i -> random.nextInt(i + 1) - 1).toArray();
    List<Span> spans = new ArrayList<>();
    Set<String> expected = new TreeSet<>();
    for (int i = 0; i < size; i++) {
      boolean usage = random.nextBoolean();
      spans.add(span("" + i, parents[i] < 0 ? null : "" + parents[i]).set("model_call", usage).set("output_tokens", usage ? i : null).build());
      if (usage) {
        expected.add("t:" + i);
        for (int above = parents[i]; above >= 0; above = parents[above]) {
          expected.remove("t:" + above);
        }
      }
    }
    spans.addAll(List.copyOf(spans.subList(0, random.nextInt(size))));
    Collections.shuffle(spans, random);
    assertThat(TraceCalls.of(spans)).extracting(Call::id).containsExactlyElementsOf(expected);
  }
}
