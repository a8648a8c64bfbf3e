package dev.joulebook.ingest.importing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import com.google.protobuf.Descriptors.FieldDescriptor;
import com.google.protobuf.Message;
import dev.joulebook.ingest.CallSpecimens;
import dev.joulebook.ingest.Mutations;
import dev.joulebook.model.BadInputException;
import dev.joulebook.model.event.Boundary;
import io.opentelemetry.proto.collector.trace.v1.ExportTraceServiceRequest;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Every parser, fed damaged copies of a good file, ends in events that read back or in a refusal.
 */
class MutationTest {
  private static final int COPIES = 60;

  @TempDir Path folder;

  static Set<String> formats() {
    return Specimens.ALL.keySet();
  }

  @ParameterizedTest
  @MethodSource("formats")
  void endsInAResultOrAClearRefusal(String name) throws Exception {
    String good = Specimens.ALL.get(name);
    assertThat(load(name, good.replace('\'', '"').getBytes(UTF_8)).events).isNotEmpty();
    Mutations.ofText(good, COPIES, copy -> load(name, copy.getBytes(UTF_8)));
  }

  @Test
  void protobufWithDamagedBytes() throws Exception {
    byte[] request = SpansTest.protobuf(1, 2);
    for (byte[] good : List.of(request, SpansTest.framed(request, request))) {
      Mutations.ofBytes(good, COPIES, copy -> load("spans.pb", copy));
    }
  }

  @Test
  void protobufWithOddValues() throws Exception {
    Message good = ExportTraceServiceRequest.parseFrom(SpansTest.protobuf(1));
    Mutations.each(
        good,
        random -> withOddField(withOddField(good, random), random),
        COPIES,
        copy -> load("spans.pb", copy.toByteArray()));
  }

  @Test
  void aMappingOfCalls() throws Exception {
    Mutations.ofText(
        """
        tenant: [tenant.id, litellm.team.alias]
        task: gen_ai.response.id
        service: service.name
        host: k8s.node.name
        service_names: {chat: help, '*': other}
        weight: 10
        pass_at_least: {relevance: 0.7}
        pass_at_most: {toxicity: 0.1}
        """,
        COPIES,
        copy -> new Imports(folder).calls(null, copy, null).load("spans.json", CallSpecimens.OTLP));
  }

  @Test
  void aTableOfCallsThatIsMapped() throws Exception {
    Mutations.ofText(
        "app,begin,latency (s),ttft_ms,prompt_tokens,completion_tokens,http_status\nchat,2026-03-02T10:00:00Z,2,250,100,20,200\n",
        COPIES,
        copy ->
            new Imports(folder)
                .calls(null, null, null, "service=app", "sent_at=begin")
                .load("calls.csv", copy));
  }

  private Imports load(String name, byte[] bytes) {
    Imports imports = new Imports(folder).in("Europe/Berlin");
    try {
      return imports.load(
          new ImportGroup(
              List.of(imports.write(name, bytes)),
              List.of(),
              "h1",
              Boundary.GPU,
              null,
              Settings.NONE));
    } catch (BadInputException refusal) {
      // Entries that contradict each other may be in two files, and are named by their identity.
      assertThat(refusal.reason()).containsAnyOf(name, "keep one");
      throw refusal;
    }
  }

  /** Goes down through the messages that are there, and sets one field of the last. */
  private static Message withOddField(Message message, Random random) {
    List<FieldDescriptor> fields = new ArrayList<>(message.getAllFields().keySet());
    fields.add(Mutations.oneOf(message.getDescriptorForType().getFields(), random));
    FieldDescriptor field =
        fields.get(
            fields.size() > 1 && random.nextInt(4) > 0
                ? random.nextInt(fields.size() - 1)
                : fields.size() - 1);
    Message.Builder changed = message.toBuilder();
    if (!field.isRepeated()) {
      return changed.setField(field, odd(field, message.getField(field), random)).build();
    }
    int count = message.getRepeatedFieldCount(field);
    if (count == 0) {
      return message;
    }
    int at = random.nextInt(count);
    return changed
        .setRepeatedField(field, at, odd(field, message.getRepeatedField(field, at), random))
        .build();
  }

  private static Object odd(FieldDescriptor field, Object value, Random random) {
    return Mutations.<Object>oneOf(
        switch (field.getJavaType()) {
          case MESSAGE -> List.of(withOddField((Message) value, random));
          case INT -> List.of(-1, Integer.MAX_VALUE);
          case LONG -> List.of(0L, 1L, -1L, 1L << 31, Long.MAX_VALUE, Long.MIN_VALUE);
          case DOUBLE -> List.of(-1.0, 0.5, 1e308, Double.NaN, Double.POSITIVE_INFINITY);
          case STRING ->
              List.of("", " ", "\0", "1e999999999", "ot=th:ffffffffffffff", "x".repeat(70_000));
          case BYTE_STRING ->
              List.of(ByteString.EMPTY, ByteString.copyFrom(new byte[random.nextInt(40)]));
          case ENUM -> List.copyOf(field.getEnumType().getValues());
          case BOOLEAN, FLOAT -> List.of(value);
        },
        random);
  }
}
