package dev.joulebook.jobs.parquet;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import org.apache.parquet.bytes.BytesInput;

/**
 * Parquet's DELTA_BINARY_PACKED encoding of 32-bit integers, a page at a time. The library's own
 * goes value by value, which takes a seventh of a large import's time. Differences wrap, as the
 * format says.
 */
final class IntDeltas {
  private static final int BLOCK = 128;
  private static final int MINIBLOCKS = 4;
  private static final int MINIBLOCK = BLOCK / MINIBLOCKS;
  private static final VarHandle WORD =
      MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.LITTLE_ENDIAN);

  private IntDeltas() {}

  static BytesInput encode(int[] values, int count) {
    ByteBuffer page = ByteBuffer.allocate(32 + (count / BLOCK + 1) * (BLOCK * Integer.BYTES + 16));
    putNatural(page, BLOCK);
    putNatural(page, MINIBLOCKS);
    putNatural(page, count);
    putSigned(page, count == 0 ? 0 : values[0]);
    int[] deltas = new int[BLOCK];
    for (int first = 1; first < count; first += BLOCK) {
      putBlock(page, values, first, Math.min(BLOCK, count - first), deltas);
    }
    return BytesInput.from(page.array(), 0, page.position());
  }

  /** Only for blocks of the size that both this class and the library write. */
  static int[] decode(byte[] bytes) {
    ByteBuffer page = ByteBuffer.wrap(bytes);
    if (natural(page) != BLOCK || natural(page) != MINIBLOCKS) {
      throw new IllegalArgumentException("deltas in blocks of another size");
    }
    int[] values = new int[natural(page)];
    if (values.length > 0) {
      values[0] = signed(page);
    }
    for (int first = 1; first < values.length; ) {
      int least = signed(page);
      int widths = page.position();
      int at = widths + MINIBLOCKS;
      for (int i = 0; i < MINIBLOCKS && first < values.length; i++, first += MINIBLOCK) {
        unpack(bytes, at, bytes[widths + i], least, values, first);
        at += bytes[widths + i] * MINIBLOCK / Byte.SIZE;
      }
      page.position(at);
    }
    return values;
  }

  private static void putBlock(ByteBuffer page, int[] values, int first, int size, int[] deltas) {
    int least = Integer.MAX_VALUE;
    for (int i = 0; i < size; i++) {
      deltas[i] = values[first + i] - values[first + i - 1];
      least = Math.min(least, deltas[i]);
    }
    Arrays.fill(deltas, size, BLOCK, least);
    putSigned(page, least);
    int widths = page.position();
    int at = widths + MINIBLOCKS;
    for (int from = 0; from < size; from += MINIBLOCK) {
      int width = pack(deltas, from, least, page.array(), page.arrayOffset() + at);
      page.put(widths + from / MINIBLOCK, (byte) width);
      at += width * MINIBLOCK / Byte.SIZE;
    }
    page.position(at);
  }

  /** Returns the width, in bits, that it needed. */
  private static int pack(int[] deltas, int from, int least, byte[] bytes, int start) {
    int all = 0;
    for (int i = from; i < from + MINIBLOCK; i++) {
      all |= deltas[i] - least;
    }
    int width = Integer.SIZE - Integer.numberOfLeadingZeros(all);
    long bits = 0;
    for (int i = from, held = 0, at = start; i < from + MINIBLOCK; i++) {
      bits |= Integer.toUnsignedLong(deltas[i] - least) << held;
      held += width;
      if (held >= Integer.SIZE) {
        WORD.set(bytes, at, (int) bits);
        at += Integer.BYTES;
        bits >>>= Integer.SIZE;
        held -= Integer.SIZE;
      }
    }
    return width;
  }

  private static void unpack(
      byte[] bytes, int start, int width, int least, int[] values, int first) {
    long mask = (1L << width) - 1;
    long bits = 0;
    int value = values[first - 1];
    int end = Math.min(first + MINIBLOCK, values.length);
    for (int i = first, held = 0, at = start; i < end; i++) {
      if (held < width) {
        bits |= Integer.toUnsignedLong((int) WORD.get(bytes, at)) << held;
        at += Integer.BYTES;
        held += Integer.SIZE;
      }
      value += least + (int) (bits & mask);
      values[i] = value;
      bits >>>= width;
      held -= width;
    }
  }

  private static void putSigned(ByteBuffer page, int value) {
    putNatural(page, value << 1 ^ value >> 31);
  }

  private static void putNatural(ByteBuffer page, int value) {
    int rest = value;
    for (; (rest & ~0x7f) != 0; rest >>>= 7) {
      page.put((byte) (rest | 0x80));
    }
    page.put((byte) rest);
  }

  private static int signed(ByteBuffer page) {
    int zigzag = natural(page);
    return zigzag >>> 1 ^ -(zigzag & 1);
  }

  private static int natural(ByteBuffer page) {
    int value = 0;
    for (int shift = 0, next = -1; next < 0; shift += 7) {
      next = page.get();
      value |= (next & 0x7f) << shift;
    }
    return value;
  }
}
