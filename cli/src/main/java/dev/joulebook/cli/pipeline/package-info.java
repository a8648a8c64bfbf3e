/** Wires Kafka, Flink and the warehouse together, and controls what is settled when. */
@NullMarked
package dev.joulebook.cli.pipeline;

import org.jspecify.annotations.NullMarked;
