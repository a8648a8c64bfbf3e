package dev.joulebook.model.event;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Encodes events for the wire far more cheaply than JSON. Only Joulebook's own producers use it,
 * and {@link BatchReader} reads it. Requests and readings are binary; any other event is its JSON
 * line.
 */
public final class BatchWriter {
  /** Leads a message. No JSON text starts with it; a change of the layout takes the next number. */
  public static final byte VERSION = 1;

  static final byte JSON = 0;
  static final byte REQUEST = 1;
  static final byte POWER = 2;

  /** In the place of a text's length. */
  static final int NO_TEXT = -1;

  /** Room for all of an event's fields of fixed size. */
  private static final int FIXED_BYTES = 192;

  private ByteBuffer bytes =
      ByteBuffer.allocate(1 << 12).order(ByteOrder.LITTLE_ENDIAN).put(VERSION);

  public void add(Event event) {
    if (event instanceof Request request) {
      request(request);
    } else if (event instanceof PowerSample sample) {
      power(sample);
    } else {
      room(FIXED_BYTES).put(JSON);
      text(EventWriter.line(event));
    }
  }

  /** The length of the message so far; 0 while it has no event. */
  public int size() {
    return bytes.position() == 1 ? 0 : bytes.position();
  }

  public byte[] message() {
    return Arrays.copyOf(bytes.array(), bytes.position());
  }

  public void clear() {
    bytes.position(1);
  }

  private void request(Request request) {
    room(FIXED_BYTES).put(REQUEST);
    text(request.run());
    text(request.id());
    bytes.putLong(request.sentAt()).putLong(request.endedAt());
    text(request.task());
    natural(request.step());
    optional(request.steps());
    natural(request.attempt());
    text(request.workloadClass());
    natural(BatchReader.PHASES.indexOf(request.phase()));
    optional(request.scheduledAt());
    optional(request.firstTokenAt());
    optional(request.inputTokens());
    optional(request.outputTokens());
    natural(request.firstChunkTokens());
    optional(request.cachedTokens());
    optional(request.reasoningTokens());
    natural(BatchReader.STATUSES.indexOf(request.status()));
    text(request.error());
    natural(request.passed() == null ? 0 : request.passed() ? 2 : 1);
    gaps(request.chunkGapsUs() == null ? new int[0] : request.chunkGapsUs());
    natural(request.version());
  }

  /** Two bytes each where all are under 65 ms, as they mostly are; else four. */
  private void gaps(int[] gapsUs) {
    int bits = 0;
    for (int gap : gapsUs) {
      bits |= gap;
    }
    boolean wide = (bits >>> 16) != 0;
    natural(gapsUs.length * 2 + (wide ? 1 : 0));
    ByteBuffer out = room(FIXED_BYTES + gapsUs.length * 4);
    byte[] array = out.array();
    int at = out.arrayOffset() + out.position();
    for (int gap : gapsUs) {
      array[at++] = (byte) gap;
      array[at++] = (byte) (gap >>> 8);
      if (wide) {
        array[at++] = (byte) (gap >>> 16);
        array[at++] = (byte) (gap >>> 24);
      }
    }
    out.position(at - out.arrayOffset());
  }

  private void power(PowerSample sample) {
    room(FIXED_BYTES).put(POWER);
    text(sample.host());
    text(sample.meter());
    natural(BatchReader.BOUNDARIES.indexOf(sample.boundary()));
    bytes.putLong(sample.sampledAt());
    optional(sample.watts());
    optional(sample.joulesTotal());
    text(sample.source());
    natural(sample.version());
    optional(sample.clockSkewMs());
    optional(sample.refreshS());
  }

  private void text(@Nullable String text) {
    if (text == null) {
      natural(NO_TEXT + 1);
      return;
    }
    byte[] utf8 = text.getBytes(UTF_8);
    natural(utf8.length + 1);
    room(FIXED_BYTES + utf8.length).put(utf8);
  }

  private void optional(@Nullable Integer count) {
    natural(count == null ? 0 : count + 1);
  }

  private void optional(@Nullable Long value) {
    bytes.put((byte) (value == null ? 0 : 1));
    if (value != null) {
      bytes.putLong(value);
    }
  }

  private void optional(@Nullable Double value) {
    optional(value == null ? null : Long.valueOf(Double.doubleToLongBits(value)));
  }

  /** Seven bits a byte, lowest first. */
  private void natural(int value) {
    int rest = value;
    for (; (rest & ~0x7f) != 0; rest >>>= 7) {
      bytes.put((byte) (rest | 0x80));
    }
    bytes.put((byte) rest);
  }

  private ByteBuffer room(int more) {
    if (bytes.remaining() < more) {
      bytes =
          ByteBuffer.allocate(2 * (bytes.position() + more))
              .order(ByteOrder.LITTLE_ENDIAN)
              .put(bytes.flip());
    }
    return bytes;
  }
}
