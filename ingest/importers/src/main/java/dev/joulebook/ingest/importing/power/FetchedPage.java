package dev.joulebook.ingest.importing.power;

import dev.joulebook.ingest.text.Tree;
import dev.joulebook.model.Fields;
import dev.joulebook.model.Times;
import java.util.Optional;

/**
 * The line before each reply in a fetched history, as a reply does not say what was asked. All
 * times are Unix nanoseconds.
 *
 * @param since the start of the history that is wanted; pages reach beyond it, and {@code until}
 */
record FetchedPage(long since, long until, long from, long to) {
  private static final String KEY = "fetched_page";

  static Optional<FetchedPage> of(Tree object) {
    if (object.values().get(KEY) == null) {
      return Optional.empty();
    }
    Fields times = object.child(KEY).fields();
    return Optional.of(
        new FetchedPage(
            times.required("since", times::time),
            times.required("until", times::time),
            times.required("from", times::time),
            times.required("to", times::time)));
  }

  /** With {@code data}, by which the file is recognised. */
  String line() {
    return "{\"data\":null,\"%s\":{\"since\":\"%s\",\"until\":\"%s\",\"from\":\"%s\",\"to\":\"%s\"}}\n"
        .formatted(
            KEY,
            Times.instant(since),
            Times.instant(until),
            Times.instant(from),
            Times.instant(to));
  }
}
