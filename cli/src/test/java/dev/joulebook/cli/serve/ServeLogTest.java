package dev.joulebook.cli.serve;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.PrintWriter;
import java.io.StringWriter;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import org.junit.jupiter.api.Test;

class ServeLogTest {
  private final Logger logger = System.getLogger("dev.joulebook.server.Anything");
  private final StringWriter err = new StringWriter();

  @Test
  void anEntryIsOneLineWithItsTimeAndLevel() {
    try (ServeLog unused = new ServeLog(new PrintWriter(err), ServeLog.Threshold.INFO)) {
      logger.log(Level.DEBUG, "too fine");
      logger.log(Level.ERROR, "run {0} 'a\nb' failed");
    }
    logger.log(Level.INFO, "after the end");
    assertThat(err.toString())
        .hasLineCount(1)
        .matches("[-\\d]{10}T[:\\d]{8}Z ERROR joulebook: run \\{0} 'a.+b' failed\\R");
  }

  @Test
  void debuggingShowsTheStackOfAFailure() {
    try (ServeLog unused = new ServeLog(new PrintWriter(err), ServeLog.Threshold.DEBUG)) {
      logger.log(Level.DEBUG, "a step failed", new IllegalStateException("why"));
    }
    assertThat(err.toString())
        .contains(" DEBUG joulebook: a step failed", "IllegalStateException: why", "\tat ");
  }
}
