package dev.joulebook.model.table;

import java.io.Serializable;
import java.util.List;

/**
 * Tells the settle job to find the calls among the spans of some traces.
 *
 * @param revision above that of any call that was made from them before
 */
public record TraceOrder(int revision, List<RowSelection> spans) implements Serializable {
  /** Marks the spans to settle. The others are only their relatives. */
  public static final int WANTED = 0;
}
