package dev.joulebook.server.settlement;

import dev.joulebook.model.table.Table;
import dev.joulebook.warehouse.storage.TableFile;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Tells other threads which runs wait in the {@link RunBacklog}, so that a client whose own runs
 * are done need not wait for the others.
 */
public final class BacklogNotice {
  private record Waiting(Set<TableFile> files, Set<String> runs) {}

  private volatile Waiting waiting = new Waiting(Set.of(), Set.of());

  void post(RunBacklog backlog) {
    // Nobody can say in advance which runs a reading will touch, so those files are waited for,
    // unless only large runs are left.
    Set<TableFile> files =
        backlog.files().stream()
            .filter(each -> Table.OF_RUNS.contains(each.table()))
            .collect(Collectors.toCollection(HashSet::new));
    files.addAll(backlog.filesOfPostponed());
    waiting = new Waiting(files, backlog.runs());
  }

  /** Whether these files wait for none of these runs. */
  public boolean clears(List<TableFile> files, List<String> runs) {
    Waiting now = waiting;
    return now.files().containsAll(files) && runs.stream().noneMatch(now.runs()::contains);
  }
}
