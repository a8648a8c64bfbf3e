package dev.joulebook.ingest.importing;

import dev.joulebook.model.BadInputException;
import dev.joulebook.model.Words;
import dev.joulebook.model.contract.Contract;
import dev.joulebook.model.contract.ContractHistory;
import dev.joulebook.model.contract.ContractKey;
import dev.joulebook.model.event.Event;
import dev.joulebook.model.event.ProducerFlag;
import dev.joulebook.model.event.RequestLedger;
import dev.joulebook.model.event.RunDeclaration;
import dev.joulebook.model.event.RunEnd;
import dev.joulebook.model.event.RunFact;
import dev.joulebook.model.event.Totals;
import dev.joulebook.model.result.FlagCode;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** Decides, against what the archive holds, which contract events and end a run's draft becomes. */
final class Reconciler {
  private final RunDraft draft;
  private final List<RunFact> stored;
  private final RequestLedger storedRequests;
  private final Staging staging;

  Reconciler(RunDraft draft, List<RunFact> stored, RequestLedger storedRequests, Staging staging) {
    this.draft = draft;
    this.stored = stored;
    this.storedRequests = storedRequests;
    this.staging = staging;
  }

  void stage() {
    stageEnd();
    for (RunFact fact : new LinkedHashSet<>(draft.declared())) {
      // Totals complete a run that has no requests; one that has them needs its duration first.
      (fact instanceof Totals && draft.requests().size() == 0 ? staging.load() : staging.context())
          .add(fact);
    }
    stageContract();
  }

  private void stageEnd() {
    if (!draft.hasLoad()) {
      return;
    }
    RequestLedger requests = draft.requests();
    if (requests.countContradictedBy(storedRequests) > 0 || hasOtherTotals()) {
      throw nameTaken();
    }
    long all = storedRequests.size() + requests.countAbsentFrom(storedRequests);
    RunEnd own = RunEnd.among(draft.declared()).orElse(null);
    RunEnd held = RunEnd.among(stored).orElse(null);
    if (held == null) {
      if (own == null) {
        staging.context().add(new RunEnd(draft.name(), all, 0));
      }
      return;
    }
    boolean restated = own != null && own.version() > held.version();
    if (all > Math.max(held.requests(), storedRequests.size()) && !restated) {
      // The one way in which a finished run may grow: its file again, with the bad lines mended.
      if (!hadRejects() || storedRequests.countAbsentFrom(requests) > 0) {
        throw nameTaken();
      }
      staging.context().add(new RunEnd(draft.name(), all, held.version() + 1));
    }
  }

  private boolean hasOtherTotals() {
    List<Totals> held = Event.only(Totals.class, stored);
    for (Totals totals : Event.only(Totals.class, draft.declared())) {
      boolean rival = held.stream().anyMatch(other -> other.version() == totals.version());
      boolean overRequests = storedRequests.size() > 0 && draft.requests().size() == 0;
      if (!held.contains(totals) && (rival || overRequests)) {
        return true;
      }
    }
    return false;
  }

  private boolean hadRejects() {
    return Event.only(ProducerFlag.class, stored).stream()
        .anyMatch(flag -> flag.code().equals(FlagCode.REJECTED_ROWS.name()));
  }

  private void stageContract() {
    List<RunFact> facts = Stream.concat(stored.stream(), draft.declared().stream()).toList();
    ContractHistory history = ContractHistory.among(facts);
    Contract current = history.current();
    Contract overrides = draft.overrides();
    current.overlaidBy(overrides).requireConsistent();
    List<RunDeclaration> declarations = Event.only(RunDeclaration.class, facts);
    Set<ContractKey> said = new HashSet<>(overrides.keys());
    declarations.forEach(declaration -> said.addAll(declaration.contract().keys()));
    int lowest = declarations.stream().mapToInt(RunDeclaration::version).min().orElse(0);
    declare(draft.fallbacks().only(key -> !said.contains(key)), lowest, false);

    if (ContractHistory.among(stored).isEmpty() && storedRequests.size() == 0) {
      declare(overrides, history.highestVersion(), true);
      return;
    }
    // A value that was given before is not given again, or a repeated import would undo an
    // amendment.
    Contract changes = Contract.EMPTY;
    for (Contract setting : overrides.settings()) {
      if (current.agreesWith(setting)) {
        continue;
      }
      if (history.hasSaid(setting)) {
        staging.note(
            "run %s keeps its later value of %s, %s; use amend to change it back"
                .formatted(draft.name(), setting.name(), current.valueFor(setting)));
      } else {
        changes = changes.overlaidBy(setting);
      }
    }
    declare(changes, history.highestVersion() + 1, false);
  }

  private void declare(Contract contract, int version, boolean override) {
    if (!contract.keys().isEmpty()) {
      staging.context().add(new RunDeclaration(draft.name(), contract, version, override));
    }
  }

  private BadInputException nameTaken() {
    return new BadInputException(
        "the warehouse already has a run %s, with other requests; give this one another name with --run NAME, or give --replace if it corrects that one"
            .formatted(Words.quote(draft.name())));
  }
}
