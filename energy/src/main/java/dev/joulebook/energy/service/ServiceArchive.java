package dev.joulebook.energy.service;

import dev.joulebook.model.result.CallSums;
import java.util.function.Consumer;
import dev.joulebook.model.result.LedgerLine;
import dev.joulebook.model.table.UnixNanos;

/** The stored inputs of a {@link ServiceOrder}, in any order and with all revisions. More may come. */
public interface ServiceArchive {
  /** The columns of {@link CallSums} that say which revision a row is of. */
  record CohortRevision(String service, @UnixNanos long cohort, int revision) {}

  /** Of the cohorts that begin no earlier than an instant. */
  void revisions(long since, Consumer<CohortRevision> visitor);

  void sums(long since, long until, Consumer<CallSums> visitor);

  /** Those of some hours, and the standing ones. */
  void lines(long since, long until, Consumer<LedgerLine> visitor);
}
