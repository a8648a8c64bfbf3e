package dev.joulebook.jobs;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import dev.joulebook.model.event.Event;
import dev.joulebook.model.event.EventReader;
import dev.joulebook.model.event.ProducerFlag;
import dev.joulebook.model.event.Reject;
import dev.joulebook.model.event.RunEnd;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.UUID;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.junit.jupiter.api.Test;

class MessagesTest {
  private static final String END = "{\"type\":\"run_end\",\"run\":\"r\",\"requests\":1}";

  private static List<Event> decode(byte[] message) {
    List<Event> events = new ArrayList<>();
    Messages.decode(new KafkaMessage("events", 2, 7, 0, null, message), events::add);
    return events;
  }

  @Test
  void aBadLineCostsOnlyItselfAndFlagsItsRun() {
    List<Event> events =
        decode((END + "\r\n\n{\"type\":\"request\",\"run\":\"r\"}\n" + END).getBytes(UTF_8));
    assertThat(Event.only(RunEnd.class, events)).hasSize(2);
    assertThat(Event.only(Reject.class, events))
        .extracting(Reject::origin, Reject::line, Reject::code)
        .containsExactly(tuple("kafka:events/2@7", 3L, "MISSING_FIELD"));
    assertThat(Event.only(ProducerFlag.class, events))
        .extracting(ProducerFlag::run)
        .containsExactly("r");
  }

  @Test
  void emptyOversizedAndHostileMessagesBecomeRejects() {
    Stream<byte[]> messages =
        Stream.of(
            null,
            new byte[EventReader.LONGEST_MESSAGE + 1],
            new byte[] {(byte) 0xff, 1},
            "{\"a\":".repeat(9999).getBytes(UTF_8),
            "{\"type\":\"barrier\",\"token\":\"../../x\"}".getBytes(UTF_8));
    assertThat(messages.map(MessagesTest::decode).map(events -> ((Reject) events.get(0)).code()))
        .containsExactly("MALFORMED", "TOO_LARGE", "MALFORMED", "MALFORMED", "BAD_VALUE");
  }

  @Property(seed = "3", tries = 500)
  void noDamageMakesDecodingThrowOrSayNothing(@ForAll long seed) {
    Random random = new Random(seed);
    byte[] message =
        "{\"type\":\"request\",\"run\":\"r\",\"id\":1,\"sent_at\":1772445600,\"ended_at\":\"2026-03-02T10:00:01Z\",\"chunk_gaps_us\":[1,2.5]}"
            .getBytes(UTF_8);
    IntStream.range(0, 1 + random.nextInt(3))
        .forEach(i -> message[random.nextInt(message.length)] = (byte) random.nextInt(256));
    assertThat(decode(message)).isNotEmpty();
  }

  @Test
  void aTypeThatNeedsKryoCannotBePlanned() {
    StreamExecutionEnvironment environment = Jobs.environment(new Configuration(), 1);
    environment
        .fromSequence(0, 1)
        .map(number -> UUID.randomUUID(), TypeInformation.of(UUID.class))
        .print();
    assertThatThrownBy(() -> Jobs.graph(environment, "kryo"))
        .hasMessageContaining("Generic types have been disabled");
  }
}
