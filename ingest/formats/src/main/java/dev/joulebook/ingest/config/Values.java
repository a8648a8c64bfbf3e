package dev.joulebook.ingest.config;

import com.fasterxml.jackson.annotation.JsonValue;
import java.util.List;

/** A list of plain values, which may also be written as one text: {@code 1,4,16}. */
public record Values(@JsonValue List<String> texts) {}
