package dev.joulebook.ingest.bench;

import dev.joulebook.model.BadInputException;
import dev.joulebook.model.Words;
import dev.joulebook.model.contract.Contract;
import dev.joulebook.model.contract.ContractKey;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

/** What the warehouse already has of a sweep, so that it can go on where it stopped. */
public final class EarlierRuns {
  public static final EarlierRuns NONE = new EarlierRuns(List.of());

  /** If one of these has changed, the stored run answers another question. */
  private static final Set<ContractKey> DEFINING =
      EnumSet.of(
          ContractKey.MODEL,
          ContractKey.ENDPOINT,
          ContractKey.STREAMING,
          ContractKey.DATASET,
          ContractKey.LOAD,
          ContractKey.ARRIVALS,
          ContractKey.WARMUP_S,
          ContractKey.STEADY_STATE,
          ContractKey.CACHE_STATE,
          ContractKey.ENGINE,
          ContractKey.PARAMS);

  /** One stored run. */
  public record Run(
      String name, Contract contract, boolean complete, boolean meetsSlo, boolean serverFailed) {}

  private final Map<String, Run> byName = new TreeMap<>();

  public EarlierRuns(List<Run> runs) {
    runs.forEach(run -> byName.put(run.name(), run));
  }

  /** The seed of the sweep, with which its remaining points get the same lengths. */
  public Optional<Long> seed() {
    return byName.values().stream()
        .map(run -> run.contract().integer(ContractKey.SEED))
        .filter(Objects::nonNull)
        .findFirst();
  }

  /** Whether points remain, other than those of a server that failed. */
  public boolean wasInterrupted(Experiment experiment) {
    for (List<Point> block : experiment.blocks()) {
      Agenda agenda = new Agenda(experiment, block, this);
      Optional<Point> next = agenda.next();
      boolean failed =
          Stream.concat(
                  agenda.passedOver().stream(),
                  next.stream().flatMap(point -> tries(experiment.runName(point)).stream()))
              .anyMatch(Run::serverFailed);
      if (next.isPresent() && !failed) {
        return true;
      }
    }
    return false;
  }

  /** How many of its points need not be measured. Refuses runs that are of another experiment. */
  public int measuredOf(Experiment experiment) {
    return experiment.blocks().stream()
        .mapToInt(block -> new Agenda(experiment, block, this).passedOver().size())
        .sum();
  }

  /** The complete run of a point. */
  Optional<Run> measured(Experiment experiment, Point point) {
    Optional<Run> found =
        tries(experiment.runName(point)).stream().filter(Run::complete).findFirst();
    Contract planned = experiment.contract(point, Contract.EMPTY).only(DEFINING::contains);
    for (Contract setting :
        Contract.EMPTY.with(ContractKey.STEADY_STATE, false).overlaidBy(planned).settings()) {
      if (found.isPresent() && !found.get().contract().agreesWith(setting)) {
        throw new BadInputException(
            "the warehouse already has a run %s with another %s, so this sweep cannot resume it; choose another --run"
                .formatted(Words.quote(found.get().name()), setting.name()));
      }
    }
    return found;
  }

  /** An unfinished run is kept, so the next try at its point has a name of its own. */
  String freeName(String planned) {
    return nameOfTry(planned, tries(planned).size() + 1);
  }

  private List<Run> tries(String planned) {
    List<Run> tries = new ArrayList<>();
    for (Run run = byName.get(planned);
        run != null;
        run = byName.get(nameOfTry(planned, tries.size() + 1))) {
      tries.add(run);
    }
    return tries;
  }

  private static String nameOfTry(String planned, int number) {
    return number == 1 ? planned : planned + "-try" + number;
  }
}
