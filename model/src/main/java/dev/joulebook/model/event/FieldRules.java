package dev.joulebook.model.event;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Annotations for the components of an event's record. Without one, text is a name, an integer is
 * at least 0, a double is finite, and a component is required unless it is {@code @Nullable}, a
 * list or a map.
 */
final class FieldRules {
  private FieldRules() {}

  /** The value of a field that is left out, as a user would write it. */
  @Retention(RetentionPolicy.RUNTIME)
  @Target(ElementType.RECORD_COMPONENT)
  @interface Default {
    String value();
  }

  /** The least value of an integer. */
  @Retention(RetentionPolicy.RUNTIME)
  @Target(ElementType.RECORD_COMPONENT)
  @interface AtLeast {
    long value();
  }

  /** Text that identifies nothing, and is shortened rather than refused. */
  @Retention(RetentionPolicy.RUNTIME)
  @Target(ElementType.RECORD_COMPONENT)
  @interface FreeText {
    int longest() default Integer.MAX_VALUE;
  }

  /** A sensor's number, which may be NaN or infinite. */
  @Retention(RetentionPolicy.RUNTIME)
  @Target(ElementType.RECORD_COMPONENT)
  @interface Sensor {}

  /** May be left out, as the record's own code then infers it from other fields. */
  @Retention(RetentionPolicy.RUNTIME)
  @Target(ElementType.RECORD_COMPONENT)
  @interface Inferred {}

  /** Stored, but never sent: the record's own code computes it. */
  @Retention(RetentionPolicy.RUNTIME)
  @Target(ElementType.RECORD_COMPONENT)
  @interface Computed {}
}
