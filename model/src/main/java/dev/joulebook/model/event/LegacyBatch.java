package dev.joulebook.model.event;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.joulebook.model.Fields;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Decodes the batches of releases before Avro, which may still wait in Kafka. Nothing writes this
 * layout any more, so it never changes: a column that came later reads as left out.
 */
final class LegacyBatch implements BatchReader.Decoder {
  static final byte FORMAT = 1;

  private static final List<String> PHASES = List.of("measure", "warmup");
  private static final List<String> STATUSES =
      List.of("ok", "error", "timeout", "cancelled", "truncated", "empty", "refused");
  private static final List<String> BOUNDARIES = List.of("cpu", "gpu", "module", "node_dc", "wall");

  private final ByteBuffer bytes;

  LegacyBatch(byte[] message) {
    bytes = ByteBuffer.wrap(message, 1, message.length - 1).order(ByteOrder.LITTLE_ENDIAN);
  }

  @Override
  public boolean hasNext() {
    return bytes.hasRemaining();
  }

  @Override
  public Supplier<Event> next() {
    Map<String, @Nullable Object> fields = new HashMap<>();
    switch (bytes.get()) {
      case 0 -> {
        String line = requireNonNullElse(text(), "");
        return () -> EventReader.read(line);
      }
      case 1 -> request(fields);
      case 2 -> power(fields);
      default -> throw new IllegalArgumentException("no kind of event");
    }
    return () -> EventReader.read(new Fields(fields, null));
  }

  private void request(Map<String, @Nullable Object> fields) {
    fields.put("type", "request");
    fields.put("run", text());
    fields.put("id", text());
    fields.put("sent_at", bytes.getLong());
    fields.put("ended_at", bytes.getLong());
    fields.put("task", text());
    fields.put("step", varint());
    fields.put("steps", optionalInt());
    fields.put("attempt", varint());
    fields.put("class", text());
    fields.put("phase", PHASES.get(varint()));
    fields.put("scheduled_at", optionalLong());
    fields.put("first_token_at", optionalLong());
    fields.put("input_tokens", optionalInt());
    fields.put("output_tokens", optionalInt());
    fields.put("first_chunk_tokens", varint());
    fields.put("cached_tokens", optionalInt());
    fields.put("reasoning_tokens", optionalInt());
    fields.put("status", STATUSES.get(varint()));
    fields.put("error", text());
    fields.put("passed", optionalInt());
    fields.put("chunk_gaps_us", gaps());
    fields.put("version", varint());
  }

  private void power(Map<String, @Nullable Object> fields) {
    fields.put("type", "power");
    fields.put("host", text());
    fields.put("meter", text());
    fields.put("boundary", BOUNDARIES.get(varint()));
    fields.put("sampled_at", bytes.getLong());
    fields.put("watts", optionalDouble());
    fields.put("joules_total", optionalDouble());
    fields.put("source", text());
    fields.put("version", varint());
    fields.put("clock_skew_ms", optionalLong());
    fields.put("refresh_s", optionalDouble());
  }

  /** Led by twice their number, plus one if each takes four bytes rather than two. */
  private int[] gaps() {
    int header = varint();
    int[] gaps = new int[fitting(header >>> 1)];
    Arrays.setAll(gaps, i -> (header & 1) == 1 ? bytes.getInt() : bytes.getChar());
    return gaps;
  }

  private @Nullable String text() {
    Integer length = optionalInt();
    if (length == null) {
      return null;
    }
    byte[] utf8 = new byte[fitting(length)];
    bytes.get(utf8);
    return new String(utf8, UTF_8);
  }

  private int fitting(int length) {
    if (length < 0 || length > bytes.remaining()) {
      throw new BufferUnderflowException();
    }
    return length;
  }

  private @Nullable Long optionalLong() {
    return bytes.get() == 0 ? null : bytes.getLong();
  }

  private @Nullable Double optionalDouble() {
    return bytes.get() == 0 ? null : bytes.getDouble();
  }

  private @Nullable Integer optionalInt() {
    int stored = varint();
    return stored == 0 ? null : stored - 1;
  }

  private int varint() {
    int value = 0;
    for (int shift = 0; shift < Integer.SIZE; shift += 7) {
      byte next = bytes.get();
      value |= (next & 0x7f) << shift;
      if (next >= 0) {
        return value;
      }
    }
    throw new IllegalArgumentException("an integer of over five bytes");
  }
}
