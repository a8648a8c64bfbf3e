package dev.joulebook.server.settlement;

import static org.assertj.core.api.Assertions.assertThat;

import dev.joulebook.warehouse.planning.AffectedRuns;
import dev.joulebook.warehouse.storage.TableFile;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class RunBacklogTest {
  private final RunBacklog backlog = new RunBacklog();

  private TableFile arrive(String file, Map<String, Long> events) {
    TableFile stored = new TableFile("tables/requests/part-" + file + ".parquet");
    backlog.add(
        List.of(stored),
        new AffectedRuns(events.keySet(), Set.of(), Set.of(), events),
        run -> false);
    return stored;
  }

  private static Map<String, Long> flood(String prefix) {
    return IntStream.range(0, 1000).boxed().collect(Collectors.toMap(i -> prefix + i, i -> 1L));
  }

  @Test
  void aRealRunComesFirstWhetherInAFloodOrBetweenTwo() {
    Map<String, Long> mixed = new HashMap<>(flood("a"));
    mixed.put("within", 12L);
    arrive("1", mixed);
    TableFile own = arrive("2", Map.of("between", 1L));
    arrive("3", flood("b"));

    Set<String> batch = backlog.next(10).keySet();

    assertThat(batch).hasSize(10).contains("within", "between");
    assertThat(backlog.filesCompletedBy(batch)).containsExactly(own);
  }

  @Test
  void aFileIsCompleteWithItsLastRunAndNoSooner() {
    TableFile file = arrive("1", flood("a"));
    List<List<TableFile>> completed = new ArrayList<>();
    while (!backlog.isEmpty()) {
      Set<String> batch = backlog.next(400).keySet();
      completed.add(backlog.filesCompletedBy(batch));
      backlog.remove(batch);
    }
    assertThat(completed).containsExactly(List.of(), List.of(), List.of(file));
  }

  @Test
  void aCommandLearnsThatItsRunsAreDone() {
    BacklogNotice notice = new BacklogNotice();
    TableFile file = arrive("1", flood("a"));
    backlog.remove(Set.of("a1"));
    notice.post(backlog);

    assertThat(notice.clears(List.of(file), List.of("a1"))).isTrue();
    assertThat(notice.clears(List.of(file), List.of("a1", "a2"))).isFalse();
    assertThat(
            notice.clears(
                List.of(new TableFile("tables/requests/part-unseen.parquet")), List.of("a1")))
        .isFalse();
  }
}
