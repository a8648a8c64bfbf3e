package dev.joulebook.ingest.text;

import java.util.function.Consumer;

/** The time cells of a file, for deciding what one of them alone leaves open. */
@FunctionalInterface
public interface TimeCells {
  /** {@code series} names the rows that follow each other in time, such as one meter's. */
  record Stamp(long line, int column, String series, String text) {
    String track() {
      return column + " " + series;
    }
  }

  /** Reads the file again, from the top. */
  void each(Consumer<Stamp> visitor);
}
