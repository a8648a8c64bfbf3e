package dev.joulebook.model.result;

/** A caveat on a run. The message gives the cause and what to do. */
public record Flag(String code, String message) {}
