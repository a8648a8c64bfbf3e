package dev.joulebook.dashboards.web;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.joulebook.dashboards.report.Address;
import dev.joulebook.dashboards.report.Page;
import dev.joulebook.warehouse.Warehouse;
import dev.joulebook.warehouse.session.PageSession;
import dev.joulebook.warehouse.session.QueryLimits;
import dev.joulebook.warehouse.session.ReadOnlyDatabase;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ScreenCacheTest {
  private static final Address HERE = Address.of("/here");

  private volatile Instant now = Instant.EPOCH;

  private static Function<PageSession, Screen> saying(String subject) {
    return session -> new Screen(new Page("", subject));
  }

  private static String subject(ScreenCache.Found found) {
    return found.made().screen().report.subject() + (found.outdated() ? ", outdated" : "");
  }

  @Test
  void anOldScreenIsShownOnlyMeanwhileAndSaysSo(@TempDir Path folder) throws Exception {
    try (ReadOnlyDatabase database =
            new ReadOnlyDatabase(
                new Warehouse(folder), new QueryLimits(Duration.ofMinutes(3), 256, 10, 1));
        ScreenCache cache = new ScreenCache(database, () -> now)) {
      assertThat(subject(cache.find(HERE, false, saying("first")))).isEqualTo("first");
      assertThat(subject(cache.find(HERE, true, saying("needless")))).isEqualTo("first");

      now = now.plusSeconds(61);
      CompletableFuture<String> slow = new CompletableFuture<>();
      assertThat(subject(cache.find(HERE, false, session -> saying(slow.join()).apply(session))))
          .isEqualTo("first, outdated");
      slow.complete("second");
      assertThat(subject(cache.find(HERE, true, saying("needless")))).isEqualTo("second");

      // What has gone since is not shown again from memory.
      now = now.plusSeconds(61);
      Function<PageSession, Screen> gone =
          session -> {
            throw new NotFoundException("gone");
          };
      assertThatThrownBy(() -> cache.find(HERE, true, gone)).hasMessage("gone");
      assertThatThrownBy(() -> cache.find(HERE, false, gone)).hasMessage("gone");
    }
  }
}
