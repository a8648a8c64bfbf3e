package dev.joulebook.model.result;

/**
 * A caveat on a run, as it is stored. The message gives the cause and what to do. Go by the code: a
 * later release may word the message differently.
 */
public record Flag(String code, String message) {}
