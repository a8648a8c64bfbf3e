package dev.joulebook.warehouse.billing;

import dev.joulebook.model.Words;
import dev.joulebook.warehouse.Database;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;

/** Collects sentences about the names that queries find. */
final class Notes {
  private final Database database;
  private final List<String> notes = new ArrayList<>();

  Notes(Database database) {
    this.database = database;
  }

  List<String> list() {
    return List.copyOf(notes);
  }

  void add(String note) {
    notes.add(note);
  }

  /** Adds the message if the query finds any names, which are those of a {@code noun}. */
  void add(String noun, String query, String message) {
    names(noun, query).ifPresent(names -> notes.add(message.formatted(names)));
  }

  Optional<String> names(String noun, String query) {
    List<String> names =
        database.query("SELECT DISTINCT * FROM (" + query + ") ORDER BY 1").rows().stream()
            .map(row -> row.get(0))
            .filter(Objects::nonNull)
            .map(String::valueOf)
            .toList();
    return names.isEmpty() ? Optional.empty() : Optional.of(some(noun, names));
  }

  /** Hosts and teams often have like names, so a list says which it holds. */
  static String some(String noun, List<String> names) {
    return noun + (names.size() == 1 ? " " : "s ") + Words.some(names);
  }
}
