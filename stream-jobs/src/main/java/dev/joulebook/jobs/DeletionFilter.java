package dev.joulebook.jobs;

import static java.util.Objects.requireNonNull;

import dev.joulebook.model.contract.Contract;
import dev.joulebook.model.event.Deletion;
import dev.joulebook.model.event.Event;
import dev.joulebook.model.event.EventColumns;
import dev.joulebook.model.event.Request;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Tells which of the topic's events have been taken back. */
final class DeletionFilter {

  private final Map<String, List<Deletion>> bySubject = new HashMap<>();

  DeletionFilter(Collection<Deletion> deletions) {
    for (Deletion deletion : deletions) {
      for (String subject : List.of(deletion.subject(), Contract.privateHost(deletion.subject()))) {
        bySubject.computeIfAbsent(subject, unused -> new ArrayList<>()).add(deletion);
      }
    }
  }

  /** Whether a deletion covers the event, and was made no earlier than it was published. */
  boolean drops(Event event, long publishedAt) {
    if (bySubject.isEmpty()) {
      return false;
    }
    for (Deletion deletion : bySubject.getOrDefault(Deletion.subjectOf(event), List.of())) {
      if (publishedAt <= requireNonNull(deletion.deletedAt()) && deletion.covers(event)) {
        return true;
      }
    }
    return false;
  }

  /** False if it drops none of these. */
  boolean mayDrop(EventColumns columns) {
    return !bySubject.isEmpty()
        && columns.type() == Request.class
        && columns.all().cutAtChangesOf("run").stream()
            .anyMatch(own -> bySubject.containsKey(own.first("run")));
  }

  /** Whether a deletion covers the event, whenever that was published. */
  boolean concerns(Event event) {
    return drops(event, Long.MIN_VALUE);
  }
}
