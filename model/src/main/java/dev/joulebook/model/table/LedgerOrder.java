package dev.joulebook.model.table;

import dev.joulebook.model.event.Assignment;
import dev.joulebook.model.event.Host;
import dev.joulebook.model.event.Owner;
import dev.joulebook.model.event.Tariff;
import java.io.Serializable;
import java.util.List;
import java.util.stream.Stream;

/**
 * Tells the settle job to divide some host-hours among their holders. It names no readings, so it
 * can be given after retention has pruned them. Its hours are of one day, or all {@link
 * dev.joulebook.model.result.LedgerLine#STANDING}.
 *
 * @param owners the highest version of each; so are the tariffs, and the events of a machine
 */
public record LedgerOrder(
    long sequence,
    List<Machine> machines,
    List<Owner> owners,
    List<Tariff> tariffs,
    List<String> hourFiles,
    List<String> holdFiles,
    List<String> gaugeFiles)
    implements Serializable {
  /**
   * A host, and what is known of it.
   *
   * @param descriptions the host events that match its name, with their ends filled in
   * @param assignments those in force during the hours, likewise
   * @param assignedGpus the GPUs that any assignment of it has named
   */
  public record Machine(
      String name,
      List<HoursOrder.Hour> hours,
      List<Host> descriptions,
      List<Assignment> assignments,
      List<String> assignedGpus)
      implements Serializable {}

  public List<String> files() {
    return Stream.of(hourFiles, holdFiles, gaugeFiles).flatMap(List::stream).toList();
  }
}
