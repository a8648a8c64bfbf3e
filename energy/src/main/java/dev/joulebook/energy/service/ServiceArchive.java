package dev.joulebook.energy.service;

import dev.joulebook.model.result.CallSums;
import dev.joulebook.model.result.LedgerLine;
import dev.joulebook.model.table.UnixNanos;
import java.util.function.Consumer;

/**
 * The stored inputs of a {@link ServiceOrder}, in any order and with all revisions. More may come.
 */
public interface ServiceArchive {
  /** The columns of {@link CallSums} that say which revision a row is of. */
  record CohortRevision(String service, @UnixNanos long cohort, int revision) {}

  /** Of the cohorts of which some revision has sums between two instants. */
  void revisions(long since, long until, Consumer<CohortRevision> visitor);

  void sums(long since, long until, Consumer<CallSums> visitor);

  /** Those of some hours, and the standing ones. */
  void lines(long since, long until, Consumer<LedgerLine> visitor);
}
