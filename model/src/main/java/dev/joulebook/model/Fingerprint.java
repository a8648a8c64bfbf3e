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
    mix(++position);
    mix(value);
    return this;
  }

  /** Adds null, text, a number, a boolean, an enum constant or an {@code int[]}. */
  public Fingerprint add(@Nullable Object value) {
    if (value == null) {
      position++;
    } else if (value instanceof Double number) {
      add(Double.doubleToLongBits(number));
    } else if (value instanceof Number number) {
      add(number.longValue());
    } else if (value instanceof int[] numbers) {
      add(numbers.length);
      for (int number : numbers) {
        mix(number);
      }
    } else {
      String text = value.toString();
      add(text.length());
      for (int i = 0; i < text.length(); i++) {
        mix(text.charAt(i));
      }
    }
    return this;
  }

  public long value() {
    return state;
  }

  public String hex() {
    return HexFormat.of().toHexDigits(state);
  }

  private void mix(long value) {
    long mixed = (state ^ value) * 0x9E3779B97F4A7C15L;
    mixed = (mixed ^ (mixed >>> 32)) * 0xD6E8FEB86659FD93L;
    state = mixed ^ (mixed >>> 29);
  }
}
