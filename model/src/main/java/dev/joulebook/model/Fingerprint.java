package dev.joulebook.model;

import java.util.HexFormat;
import org.jspecify.annotations.Nullable;

/**
 * A 64-bit hash of a sequence of values. Stored files hold such hashes, so the mixing never
 * changes. A null adds nothing but moves the position on, so a new nullable field at the end of an
 * event leaves old fingerprints as they were.
 */
public final class Fingerprint {
  private long state = 0x243F6A8885A308D3L;
  private long position;

  public Fingerprint add(long value) {
    state = next(state, ++position, value);
    return this;
  }

  /** Adds null, text, a number, a boolean, an enum constant or an {@code int[]}. */
  public Fingerprint add(@Nullable Object value) {
    state = next(state, ++position, value);
    return this;
  }

  /** One step, for a caller that holds the states of many sequences. Positions count from 1. */
  public static long next(long state, long position, long value) {
    return mix(mix(state, position), value);
  }

  public static long next(long state, long position, @Nullable Object value) {
    if (value == null) {
      return state;
    } else if (value instanceof String text) {
      return next(state, position, text);
    } else if (value instanceof Double number) {
      return next(state, position, Double.doubleToLongBits(number));
    } else if (value instanceof Number number) {
      return next(state, position, number.longValue());
    } else if (value instanceof int[] numbers) {
      long mixed = next(state, position, numbers.length);
      for (int number : numbers) {
        mixed = mix(mixed, number);
      }
      return mixed;
    }
    return next(state, position, value.toString());
  }

  private static long next(long state, long position, String text) {
    long mixed = next(state, position, text.length());
    for (int i = 0; i < text.length(); i++) {
      mixed = mix(mixed, text.charAt(i));
    }
    return mixed;
  }

  public long value() {
    return state;
  }

  public String hex() {
    return HexFormat.of().toHexDigits(state);
  }

  private static long mix(long state, long value) {
    long mixed = (state ^ value) * 0x9E3779B97F4A7C15L;
    mixed = (mixed ^ (mixed >>> 32)) * 0xD6E8FEB86659FD93L;
    return mixed ^ (mixed >>> 29);
  }
}
