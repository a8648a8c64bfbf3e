package dev.joulebook.ingest.importing;

/** Where a hold comes from, which decides what it means that it is shorter than the stored one. */
public enum HoldOrigin {
  /** A record of what ran: a shorter one is an earlier look at the same job. */
  OBSERVED,
  /** Typed by someone: a shorter one is an edit. */
  WRITTEN
}
