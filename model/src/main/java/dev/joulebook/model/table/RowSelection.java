package dev.joulebook.model.table;

import java.io.Serializable;
import java.util.BitSet;
import java.util.List;

/**
 * Some rows of one file, by their positions.
 *
 * @param marks for each row of {@code rows}, facts that the order gives a meaning to
 */
public record RowSelection(String file, BitSet rows, List<BitSet> marks) implements Serializable {
  public boolean isMarked(int mark, int position) {
    return marks.get(mark).get(position);
  }

  public boolean marksAny(int mark) {
    return !marks.get(mark).isEmpty();
  }

  /** Those from one position up to another. */
  public BitSet rowsBetween(int from, int to) {
    BitSet some = rows.get(0, to);
    some.clear(0, from);
    return some;
  }
}
