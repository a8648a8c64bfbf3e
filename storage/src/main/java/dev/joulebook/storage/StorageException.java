package dev.joulebook.storage;

import java.io.IOException;
import java.io.UncheckedIOException;

/** The object store failed, or refused. No stored file is at fault, so trying later may work. */
public final class StorageException extends UncheckedIOException {
  private static final long serialVersionUID = 1L;

  StorageException(String action, String causeAndRemedy) {
    super(action, new IOException(causeAndRemedy));
  }
}
