package dev.joulebook.ingest.text;

/** Gets the first look at each line's bytes, before they are made into text. */
@FunctionalInterface
public interface ShortCut {
  ShortCut NONE = (bytes, from, to) -> false;

  /** True if it has dealt with the line. The bytes are valid only during the call. */
  boolean takes(byte[] bytes, int from, int to);
}
