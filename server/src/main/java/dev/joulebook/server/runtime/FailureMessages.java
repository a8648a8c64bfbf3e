package dev.joulebook.server.runtime;

import static java.util.Objects.requireNonNullElse;

import dev.joulebook.model.BadInputException;
import dev.joulebook.storage.StorageException;
import java.io.UncheckedIOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Any failure as one line. */
public final class FailureMessages {
  public static final String DISK_FULL = "the disk is full; free some space and run this again";

  private static final long NEARLY_FULL_BYTES = 16 << 20;

  private FailureMessages() {}

  /** For a failure whose cause only Kafka's or Flink's log would give. */
  public static boolean isNearlyFull(Path folder) {
    return folder.toFile().getUsableSpace() < NEARLY_FULL_BYTES;
  }

  public static boolean isBadInput(Throwable failure) {
    return chain(failure).stream().anyMatch(BadInputException.class::isInstance);
  }

  public static String describe(Throwable failure) {
    String text = line(failure);
    return text.matches(".*\\btables/\\S*part-\\S+\\.parquet.*")
            && chain(failure).stream().noneMatch(StorageException.class::isInstance)
            && !text.contains("disk is full")
        ? text + " (if the file is damaged, joulebook doctor sets it aside)"
        : text;
  }

  private static String line(Throwable failure) {
    List<Throwable> chain = chain(failure);
    Throwable root = chain.get(chain.size() - 1);
    if (root instanceof BadInputException bad) {
      return bad.reason();
    }
    String cause = cause(root);
    // Ours are IllegalStateExceptions; Flink and the JDK wrap them in several layers.
    for (Throwable layer : chain) {
      String text =
          String.valueOf(layer.getMessage())
              .replaceFirst("^java\\.lang\\.IllegalStateException: ", "");
      boolean ours =
          layer instanceof IllegalStateException
              || layer instanceof UncheckedIOException
              || text.startsWith("cannot read ");
      if (ours && !text.startsWith("java.") && !text.equals("null")) {
        return layer.equals(root) ? text : text + ": " + cause;
      }
    }
    return cause + " (--verbose shows more)";
  }

  private static String cause(Throwable root) {
    String message =
        requireNonNullElse(root.getMessage(), root.toString()).lines().findFirst().orElse("");
    if (root instanceof OutOfMemoryError || message.contains("OutOfMemoryError")) {
      return "out of memory; allow more with JOULEBOOK_JAVA_OPTS=-Xmx8g";
    } else if (root instanceof AccessDeniedException) {
      return message + ": permission denied";
    } else if (root instanceof NoSuchFileException) {
      return message + ": no such file";
    }
    return message.contains("No space left") ? DISK_FULL : message;
  }

  private static List<Throwable> chain(Throwable failure) {
    List<Throwable> chain = new ArrayList<>();
    for (Throwable cause = failure;
        cause != null && !chain.contains(cause);
        cause = cause.getCause()) {
      chain.add(cause);
    }
    return chain;
  }
}
