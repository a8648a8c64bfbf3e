package dev.joulebook.ingest.text;

import org.jspecify.annotations.Nullable;

/** Gets the first look at each line's bytes, before they are made into text. One thread uses it. */
@FunctionalInterface
public interface FastLineParser<T> {
  /** Null leaves the line to be read as text. The bytes are valid only during the call. */
  @Nullable T read(byte[] bytes, int from, int to);
}
