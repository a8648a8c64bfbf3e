package dev.joulebook.jobs.parquet;

import java.io.ByteArrayOutputStream;
import org.apache.parquet.bytes.BytesInput;

/** Small numbers, such as levels, in the run-length half of Parquet's hybrid encoding. */
final class Runs {
  private final ByteArrayOutputStream bytes = new ByteArrayOutputStream();
  private int level;
  private int length;

  void add(int next, int times) {
    if (times > 0 && next != level) {
      end();
      level = next;
    }
    length += times;
  }

  BytesInput take() {
    end();
    BytesInput all = BytesInput.from(bytes.toByteArray());
    bytes.reset();
    return all;
  }

  private void end() {
    if (length > 0) {
      int header = length << 1;
      for (; header > 0x7f; header >>>= 7) {
        bytes.write(header | 0x80);
      }
      bytes.write(header);
      bytes.write(level);
      length = 0;
    }
  }

  static BytesInput of(int level, int times) {
    Runs runs = new Runs();
    runs.add(level, times);
    return runs.take();
  }
}
