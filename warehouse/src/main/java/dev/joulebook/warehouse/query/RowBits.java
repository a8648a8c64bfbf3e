package dev.joulebook.warehouse.query;

import java.util.BitSet;

/** Packs the positions of a file's rows into words in SQL, so that few rows cross into Java. */
public final class RowBits {
  /** Of a row's number, so many bits choose its place in a word that fits a signed BIGINT. */
  private static final int PLACE_BITS = 5;

  /** SQL for the number of a row's word, to group by. */
  public static final String WORD = "file_row_number >> " + PLACE_BITS;

  private RowBits() {}

  /** SQL for the word of a group's rows that meet a condition. */
  public static String where(String condition) {
    return "bit_or(if(%s, 1::BIGINT << (file_row_number %% %d), 0))"
        .formatted(condition, 1 << PLACE_BITS);
  }

  public static void unpack(long word, long bits, BitSet positions) {
    int first = Math.toIntExact(word << PLACE_BITS);
    for (long rest = bits; rest != 0; rest &= rest - 1) {
      positions.set(first + Long.numberOfTrailingZeros(rest));
    }
  }
}
