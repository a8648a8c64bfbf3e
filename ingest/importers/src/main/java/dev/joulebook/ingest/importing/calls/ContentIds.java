package dev.joulebook.ingest.importing.calls;

import dev.joulebook.model.Fingerprint;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Ids for the calls of a log that gives none. They depend on a call's fields and not on its place,
 * so a log that has grown, or that overlaps another, counts nothing twice.
 */
public final class ContentIds {
  /** Equal calls are simultaneous, and so lie close together in a log. */
  private static final int MOST_REMEMBERED = 200_000;

  private final Map<String, Integer> seen = new LinkedHashMap<>();

  /** Equal fields get a new id each time, since they are another call. */
  public String next(@Nullable Object... fields) {
    Fingerprint hash = new Fingerprint();
    for (Object field : fields) {
      hash.add(field == null ? "" : field.toString());
    }
    String id = hash.hex();
    int occurrence = seen.merge(id, 1, Integer::sum);
    if (seen.size() > MOST_REMEMBERED) {
      seen.remove(seen.keySet().iterator().next());
    }
    return occurrence == 1 ? id : id + "-" + occurrence;
  }
}
