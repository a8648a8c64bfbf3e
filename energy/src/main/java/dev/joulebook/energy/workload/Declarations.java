package dev.joulebook.energy.workload;

import dev.joulebook.energy.common.Distinct;
import dev.joulebook.energy.flags.FlagReason;
import dev.joulebook.energy.flags.Flags;
import dev.joulebook.energy.flags.Phrase;
import dev.joulebook.model.Fingerprint;
import dev.joulebook.model.contract.Contract;
import dev.joulebook.model.contract.ContractHistory;
import dev.joulebook.model.contract.ContractKey;
import dev.joulebook.model.event.Event;
import dev.joulebook.model.event.EventWriter;
import dev.joulebook.model.event.ProducerFlag;
import dev.joulebook.model.event.ReportedFigure;
import dev.joulebook.model.event.RunEnd;
import dev.joulebook.model.event.RunFact;
import dev.joulebook.model.event.Totals;
import dev.joulebook.model.event.Verdict;
import java.util.Comparator;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Everything said about a run apart from its requests, with duplicates and versions resolved. */
public record Declarations(
    Contract contract,
    @Nullable RunEnd end,
    @Nullable Totals totals,
    SortedMap<String, Verdict> verdicts,
    List<ReportedFigure> reported) {

  public static Declarations resolve(List<RunFact> facts, Flags flags) {
    ContractHistory history = ContractHistory.among(facts);
    flagHistory(history, flags);
    Event.only(ProducerFlag.class, facts)
        .forEach(flag -> flags.passOn(flag.code(), flag.message()));
    distinct(RunEnd.class, facts, RunEnd::run, Phrase.RUN_END, flags);
    return new Declarations(
        history.current(),
        RunEnd.among(facts).orElse(null),
        distinct(Totals.class, facts, Totals::run, Phrase.TOTALS, flags).values().stream()
            .findAny()
            .orElse(null),
        distinct(Verdict.class, facts, Verdict::task, Phrase.A_VERDICT, flags),
        List.copyOf(
            distinct(
                    ReportedFigure.class,
                    facts,
                    ReportedFigure::name,
                    Phrase.A_REPORTED_FIGURE,
                    flags)
                .values()));
  }

  public void addTo(Fingerprint digest) {
    digest.add(contract.json()).add(end == null ? null : (Object) end.requests());
    digest.add(totals == null ? null : EventWriter.line(totals));
    verdicts.values().forEach(verdict -> digest.add(verdict.task()).add(verdict.passed()));
    reported.forEach(figure -> digest.add(EventWriter.line(figure)));
  }

  private static void flagHistory(ContractHistory history, Flags flags) {
    if (!history.conflicts().isEmpty()) {
      Distinct.flagConflict(Phrase.THE_CONTRACT.of(), labels(history.conflicts()), flags);
    }
    if (!history.changedCriterion().isEmpty()) {
      flags.raise(FlagReason.CRITERION_AMENDED, labels(history.changedCriterion()));
    }
    if (history.current().isTrue(ContractKey.SIMULATED)) {
      flags.raise(FlagReason.RUN_SIMULATED);
    }
  }

  private static List<String> labels(List<ContractKey> keys) {
    return keys.stream().map(ContractKey::label).toList();
  }

  private static <F extends RunFact> SortedMap<String, F> distinct(
      Class<F> type, List<RunFact> facts, Function<F, String> identity, Phrase what, Flags flags) {
    Distinct<String, F> distinct =
        new Distinct<>(
            identity,
            Comparator.comparingInt(RunFact::version),
            // Descending, so that of two verdicts "false" wins: a doubt is not a success.
            Comparator.<F, String>comparing(EventWriter::line).reversed());
    Event.only(type, facts).forEach(distinct::add);
    distinct.flagConflicts(what, flags);
    return new TreeMap<>(distinct.winners());
  }
}
