package dev.joulebook.ingest.importing.calls;

/** What became of a span, of an evaluation on one, or of an entry in a log. */
public enum Tally {
  /** It describes a model call. Several spans may describe the same one. */
  ACCEPTED,
  /** It is no model call. */
  IGNORED,
  /** The gateway answered from its cache, so no accelerator worked for it. */
  CACHE_HIT,
  /** An evaluation that says neither pass nor fail. */
  UNCLEAR_EVALUATION,
  REJECTED
}
