package dev.joulebook.model.event;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.joulebook.model.BadInputException;
import dev.joulebook.model.Times;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

/** The two fast paths must give exactly what the JSON reader gives. */
class FastEncodingsTest {
  private static final long START = 1_772_445_600L * Times.SECOND;
  private static final List<String> NAMES =
      List.of("a", "two words", "r-17", "B\u00fcro", "q\"uote");

  private static <T> T maybe(Random random, T value) {
    return random.nextBoolean() ? value : null;
  }

  private static <T> T any(Random random, T[] values) {
    return values[random.nextInt(values.length)];
  }

  private static String name(Random random, int among) {
    return NAMES.get(random.nextInt(among));
  }

  private static Request request(Random random, int names) {
    long sent = START + random.nextInt(1 << 30);
    return Request.builder(name(random, names), name(random, names), sent, sent + 99)
        .task(maybe(random, name(random, names)), random.nextInt(3), maybe(random, 3))
        .attempt(random.nextInt(300))
        .workloadClass(maybe(random, name(random, names)))
        .phase(any(random, Phase.values()))
        .scheduledAt(maybe(random, sent - 5))
        .firstTokenAt(maybe(random, sent + 1))
        .tokens(maybe(random, Integer.MAX_VALUE), maybe(random, random.nextInt(9999)))
        .firstChunkTokens(random.nextInt(3))
        .tokenDetails(maybe(random, 0), maybe(random, 7))
        .outcome(any(random, Status.values()), names > 3 ? maybe(random, "HTTP 500") : null)
        .passed(maybe(random, random.nextBoolean()))
        .chunkGapsUs(
            random
                .ints(random.nextInt(90), 0, random.nextBoolean() ? 65_536 : Integer.MAX_VALUE)
                // Of every number of digits.
                .map(gap -> random.nextBoolean() ? gap : gap >> random.nextInt(31))
                .toArray())
        .version(random.nextInt(2))
        .build();
  }

  private static byte[] batch(List<Event> events) {
    BatchWriter writer = new BatchWriter();
    events.forEach(writer::add);
    return writer.message();
  }

  private static List<Event> events(Random random) {
    return List.of(
        new Verdict("r", name(random, 5), true, 0),
        new PowerSample(
            name(random, 5),
            "m",
            any(random, Boundary.values()),
            START,
            random.nextBoolean() ? Double.NaN : 1.5,
            maybe(random, 2e9),
            maybe(random, "s"),
            3,
            maybe(random, -7L),
            maybe(random, 30.0)),
        request(random, 5),
        request(random, 5));
  }

  @Property(seed = "31", tries = 200)
  void aBatchGivesItsEventsBack(@ForAll long seed) {
    List<Event> events = events(new Random(seed));
    assertThat(BatchReader.read(batch(events)).stream().map(EventWriter::line))
        .containsExactlyElementsOf(events.stream().map(EventWriter::line).toList());
  }

  @Property(seed = "32", tries = 2000)
  void aDamagedBatchIsRefusedOrHoldsValidEvents(@ForAll long seed) {
    Random random = new Random(seed);
    byte[] message = batch(events(random));
    // Half of the time past the schema, which is most of a short message.
    int from = random.nextBoolean() ? 1 : new String(message, ISO_8859_1).lastIndexOf("}]}]") + 4;
    message[from + random.nextInt(message.length - from)] = (byte) random.nextInt(256);
    List<Event> events;
    try {
      events =
          BatchReader.read(
              random.nextInt(4) == 0
                  ? Arrays.copyOf(message, 1 + random.nextInt(message.length))
                  : message);
    } catch (BadInputException refused) {
      assertThat(refused.reason()).isNotBlank();
      return;
    }
    events.forEach(
        event ->
            assertThat(EventWriter.line(EventReader.read(EventWriter.line(event))))
                .isEqualTo(EventWriter.line(event)));
  }

  @Property(seed = "33", tries = 1000)
  void aPlainLineReadsAsJsonDoesAndAnyOtherIsLeftToIt(@ForAll long seed) {
    Random random = new Random(seed);
    List<byte[]> lines = new ArrayList<>();
    for (int i = 0; i < 6; i++) {
      String line = EventWriter.line(request(random, 3));
      byte[] bytes =
          (random.nextBoolean() ? line : line.replace(",", ", ").replace("\":", "\": "))
              .getBytes(UTF_8);
      if (i % 3 > 0) {
        bytes[random.nextInt(bytes.length)] =
            (byte) "09 .-e\"\\,:{}[]aZ\t".charAt(random.nextInt(17));
      }
      lines.add(bytes);
    }
    List<Event> fast = Lines.events(lines);
    for (int i = 0; i < lines.size(); i++) {
      if (i % 3 == 0 || fast.get(i) != null) {
        assertThat(fast.get(i))
            .usingRecursiveComparison()
            .isEqualTo(EventReader.read(new String(lines.get(i), UTF_8)));
      }
    }
  }
}
