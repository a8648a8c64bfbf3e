package dev.joulebook.ingest.config;

import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;

/** The limits of a number, on the component of a record that holds it. */
@Retention(RetentionPolicy.RUNTIME)
public @interface Range {
  double LARGEST = 1e12;

  double least() default 0;

  double most() default LARGEST;
}
