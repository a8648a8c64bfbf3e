package dev.joulebook.model.event;

/** An event of no run whose wire fields are its stored columns, in a table of its own. */
public sealed interface FlatEvent extends Event
    permits Assignment, Usage, PublishedResult, StatementLine {
  /** The value of its {@code type} field. */
  String type();
}
