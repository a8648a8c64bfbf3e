package dev.joulebook.model.event;

/**
 * An event whose wire fields are its stored columns, in a table of its own. It is a record that
 * {@link dev.joulebook.model.table.Table} lists; {@link FieldRules} says how its fields are read.
 */
public non-sealed interface FlatEvent extends Event {
  /** The value of its {@code type} field: the record's name in snake case. */
  default String type() {
    return EventSchema.of(getClass()).type();
  }
}
