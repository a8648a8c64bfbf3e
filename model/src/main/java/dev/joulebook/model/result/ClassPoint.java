package dev.joulebook.model.result;

import dev.joulebook.model.table.ColumnName;

/** The part of a run's operating point that one class of request accounts for. */
public record ClassPoint(@ColumnName("class") String workloadClass, OperatingPoint point) {}
