package dev.joulebook.warehouse.storage;

/** Another writer has taken the warehouse over, so this one can commit nothing more. */
public final class LockLostException extends IllegalStateException {
  private static final long serialVersionUID = 1L;

  LockLostException(String location) {
    super(
        "another joulebook took over %s while this one was paused or cut off, so this one commits nothing more; start it again"
            .formatted(location));
  }
}
