package dev.joulebook.model.event;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.joulebook.model.BadInputException;
import dev.joulebook.model.Times;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.avro.Schema;
import org.apache.avro.SchemaBuilder;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.generic.GenericRecordBuilder;
import org.apache.avro.io.BinaryDecoder;
import org.apache.avro.io.DecoderFactory;
import org.apache.avro.io.Encoder;
import org.apache.avro.io.EncoderFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What batches promise to other releases, and what a bad one can cost. */
class BatchFormatTest {
  private static final long NOW = 1_772_445_600L * Times.SECOND;

  private interface Body {
    void write(Encoder out) throws IOException;
  }

  /** The hand-written encoder wrote the file from those lines, with a bad reading as the ninth. */
  @Test
  void aBatchFromBeforeAvroIsRead() throws IOException {
    List<Integer> bad = new ArrayList<>();
    List<Event> events =
        BatchReader.read(
                resource("/legacy-batch.bin"), event -> event, (number, fault) -> bad.add(number))
            .events();

    assertThat(events.stream().map(EventWriter::line))
        .containsExactlyElementsOf(
            new String(resource("/legacy-batch.jsonl"), UTF_8).lines().toList());
    assertThat(bad).containsExactly(9);
  }

  @Test
  void aLegacyBatchThatIsCutOrClaimsTooMuchIsDamaged() throws IOException {
    assertDamaged(Arrays.copyOf(resource("/legacy-batch.bin"), 100));
    assertDamaged(new byte[] {1, 0, -1, -1, -1, -1, 7});
  }

  @Test
  void avrosOwnReaderReadsABatch() throws IOException {
    BatchWriter batch = new BatchWriter();
    batch.add(Request.builder("r", "1", NOW, NOW + 1).chunkGapsUs(new int[] {7, 70_000}).build());
    batch.add(Request.builder("r", "2", NOW, NOW + 1).chunkGapsUs(new int[] {7, 65_535}).build());
    batch.add(new RunEnd("r", 1, 0));
    byte[] message = batch.message();
    BinaryDecoder in = DecoderFactory.get().binaryDecoder(message, 1, message.length - 1, null);
    GenericDatumReader<Object> reader =
        new GenericDatumReader<>(new Schema.Parser().parse(in.readString()));

    assertThat(reader.read(null, in)).hasToString(EventWriter.line(new RunEnd("r", 1, 0)));
    GenericRecord requests = (GenericRecord) reader.read(null, in);
    assertThat(requests.get("rows")).isEqualTo(2);
    assertThat(requests.get("run")).hasToString("[r]");
    assertThat(requests.get("id")).hasToString("[1, 2]");
    assertThat(((ByteBuffer) requests.get("ended_at")).order(ByteOrder.LITTLE_ENDIAN).getLong(8))
        .isEqualTo(NOW + 1);
    List<?> gaps = (List<?>) requests.get("chunk_gaps_us");
    assertThat(gaps.get(0)).hasToString("[7, 70000]");
    assertThat(gaps.get(1)).isEqualTo(ByteBuffer.wrap(new byte[] {7, 0, -1, -1}));
    assertThat(in.isEnd()).isTrue();
  }

  @Test
  void eventsComeBackWholeAsEachNeedsAFieldThatWasLeftOut() {
    List<Event> events =
        Stream.of("parent", "tenant", "model", "host", "task", "parent")
            .<Event>map(field -> Span.builder("s", "t", "1", NOW, NOW + 1).set(field, "x").build())
            .toList();
    BatchWriter batch = new BatchWriter();
    events.forEach(batch::add);
    assertThat(BatchReader.read(batch.message())).isEqualTo(events);

    batch.clear();
    batch.add(events.get(1));
    assertThat(BatchReader.read(batch.message())).containsExactly(events.get(1));
  }

  @Test
  void aWriterMayHaveHadFewerColumnsOrMoreAndOtherEvents() throws IOException {
    Schema request =
        SchemaBuilder.record("request")
            .fields()
            .nullableLong("ended_at", NOW + 1)
            .nullableString("id", "1")
            .name("labels")
            .type()
            .nullable()
            .map()
            .values()
            .stringType()
            .mapDefault(Map.of("a", "b"))
            .nullableString("run", "r")
            .nullableLong("sent_at", NOW)
            .endRecord();
    Schema unknown =
        SchemaBuilder.record("of_a_later_release").fields().nullableInt("n", 1).endRecord();
    Schema union = Schema.createUnion(request, unknown);
    byte[] message =
        message(
            union.toString(),
            out -> {
              for (Schema each : List.of(unknown, request)) {
                new GenericDatumWriter<>(union).write(new GenericRecordBuilder(each).build(), out);
              }
            });
    List<BadInputException.Code> bad = new ArrayList<>();

    assertThat(
            BatchReader.read(message, event -> event, (number, fault) -> bad.add(fault.code()))
                .events())
        .containsExactly(Request.builder("r", "1", NOW, NOW + 1).build());
    assertThat(bad).containsExactly(BadInputException.Code.UNKNOWN_TYPE);
  }

  @Test
  void listsAndMapsOfTextComeBack() throws IOException {
    for (Map.Entry<AvroType, Object> value :
        Map.of(
                AvroType.STRING_ARRAY,
                List.of("0", "1"),
                AvroType.STRING_MAP,
                Map.of("a", "b", "c", ""))
            .entrySet()) {
      ByteArrayOutputStream bytes = new ByteArrayOutputStream();
      value.getKey().write(value.getValue(), EncoderFactory.get().directBinaryEncoder(bytes, null));
      assertThat(value.getKey().read(DecoderFactory.get().binaryDecoder(bytes.toByteArray(), null)))
          .isEqualTo(value.getValue());
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 2})
  void moreGapsThanTheMessageCouldHoldAreDamage(int branch) throws IOException {
    Schema.Field gaps = new Schema.Field("chunk_gaps_us", AvroType.INT_ARRAY.schema());
    Schema request = Schema.createRecord("request", null, null, false, List.of(gaps));
    assertDamaged(
        message(
            Schema.createUnion(request).toString(),
            out -> {
              out.writeIndex(0);
              out.writeIndex(branch);
              out.writeLong(2_000_000_000);
            }));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "'string'",
        "{'type':'array','items':'string'}",
        "{'type':'map','values':'string'}",
        "{'type':'array','items':'null'}",
        "{'type':'fixed','name':'f','size':2000000000}",
        "'request'"
      })
  void aLengthOrATypeThatWouldFillTheMemoryIsDamage(String type) throws IOException {
    String schema =
        "[{'type':'record','name':'request','fields':[{'name':'n','type':[" + type + ",'null']}]}]";
    assertDamaged(
        message(
            schema.replace('\'', '"'),
            out -> {
              out.writeIndex(0);
              out.writeIndex(0);
              out.writeLong(2_000_000_000);
            }));
  }

  @Test
  void theFaultsOfOneMessageAreLimited() throws IOException {
    byte[] message =
        message("[\"string\"]", out -> out.writeFixed(new byte[2 * (BatchReader.MOST_FAULTS + 5)]));
    List<Integer> bad = new ArrayList<>();
    assertThat(
            BatchReader.read(message, event -> event, (number, fault) -> bad.add(number)).events())
        .isEmpty();
    assertThat(bad).hasSize(BatchReader.MOST_FAULTS);
  }

  private static void assertDamaged(byte[] message) {
    assertThatThrownBy(() -> BatchReader.read(message))
        .isInstanceOf(BadInputException.class)
        .hasMessageContaining("a damaged binary batch");
  }

  private static byte[] message(String schema, Body body) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    bytes.write(2);
    Encoder out = EncoderFactory.get().directBinaryEncoder(bytes, null);
    out.writeString(schema);
    body.write(out);
    return bytes.toByteArray();
  }

  private static byte[] resource(String name) throws IOException {
    try (InputStream stream = BatchFormatTest.class.getResourceAsStream(name)) {
      return stream.readAllBytes();
    }
  }
}
