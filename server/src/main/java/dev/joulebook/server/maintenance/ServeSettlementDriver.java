package dev.joulebook.server.maintenance;

import dev.joulebook.server.settlement.TrafficWatch;

import dev.joulebook.model.event.Deletion;
import dev.joulebook.server.settlement.FleetWatch;
import dev.joulebook.server.settlement.RunWatch;
import dev.joulebook.server.supervision.JobSupervisor;
import dev.joulebook.storage.StorageFolder;
import dev.joulebook.warehouse.planning.StaleHours;
import java.io.IOException;
import java.util.Collection;
import java.util.List;
import java.util.Set;

/** Settling in serve, through its watches. */
public record ServeSettlementDriver(
    RunWatch runs, FleetWatch fleet, TrafficWatch traffic, DeletionWatch deletions, JobSupervisor jobs)
    implements SettlementDriver {
  @Override
  public void catchUp() throws IOException, InterruptedException {
    runs.catchUp(jobs.flow().problem() == null);
    fleet.settleNow();
    traffic.settleNow();
  }

  @Override
  public void recompute() throws IOException, InterruptedException {
    traffic.finish();
    runs.recompute();
  }

  @Override
  public Set<String> underWay() {
    return runs.underWay();
  }

  @Override
  public void noteStale(StaleHours hours) {
    fleet.note(hours);
  }

  @Override
  public void forget(Collection<String> gone) {
    runs.forget(gone);
  }

  @Override
  public void archiveLaterEvents(List<Deletion> applied, StorageFolder staging)
      throws InterruptedException {
    deletions.archiveLaterEvents(applied, staging);
  }
}
