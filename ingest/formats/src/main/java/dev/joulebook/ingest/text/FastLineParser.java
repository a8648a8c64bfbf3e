package dev.joulebook.ingest.text;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** Gets the first look at lines' bytes, before they are made into text. Any thread may call it. */
@FunctionalInterface
public interface FastLineParser<T> {
  /**
   * A value for each line, where null leaves it to be read as text. Neighbours that have one and
   * the same value are handed on once.
   *
   * @param ends where each line ends, and the next begins
   */
  List<@Nullable T> read(byte[] bytes, int[] ends);
}
