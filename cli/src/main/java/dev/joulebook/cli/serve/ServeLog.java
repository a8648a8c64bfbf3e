package dev.joulebook.cli.serve;

import dev.joulebook.model.Words;
import java.io.PrintWriter;
import java.time.temporal.ChronoUnit;
import java.util.logging.Handler;
import java.util.logging.Level;
import java.util.logging.LogRecord;
import java.util.logging.Logger;

/** Prints Joulebook's log while serve runs: a line for each entry, with its time and level. */
final class ServeLog extends Handler implements AutoCloseable {
  /** The least severe entries that are printed. */
  enum Threshold {
    DEBUG,
    INFO,
    WARNING,
    ERROR;

    Level level() {
      return Level.parse(Integer.toString(System.Logger.Level.valueOf(name()).getSeverity()));
    }
  }

  private final Logger product = Logger.getLogger("dev.joulebook");
  private final PrintWriter err;

  ServeLog(PrintWriter err, Threshold threshold) {
    this.err = err;
    product.setLevel(threshold.level());
    product.setUseParentHandlers(false);
    product.addHandler(this);
  }

  @Override
  public synchronized void publish(LogRecord entry) {
    Threshold label = Threshold.DEBUG;
    for (Threshold each : Threshold.values()) {
      label = each.level().intValue() <= entry.getLevel().intValue() ? each : label;
    }
    err.println(
        "%s %s joulebook: %s"
            .formatted(
                entry.getInstant().truncatedTo(ChronoUnit.SECONDS),
                label,
                Words.safe(entry.getMessage())));
    if (entry.getThrown() != null) {
      entry.getThrown().printStackTrace(err);
    }
    flush();
  }

  @Override
  public void flush() {
    err.flush();
  }

  @Override
  public void close() {
    product.removeHandler(this);
  }
}
