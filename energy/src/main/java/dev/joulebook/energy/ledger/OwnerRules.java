package dev.joulebook.energy.ledger;

import static java.util.Objects.requireNonNullElse;

import dev.joulebook.model.Glob;
import dev.joulebook.model.event.Assignment;
import dev.joulebook.model.event.Hold;
import dev.joulebook.model.event.Owner;
import dev.joulebook.model.result.LedgerLine;
import dev.joulebook.model.result.LedgerLine.Payer;
import dev.joulebook.model.result.LedgerLine.Tenure;
import java.util.Comparator;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The owner rules that are in force at one time, which say who pays for a hold. */
final class OwnerRules {
  private static final Pattern LABEL_PREFIX = Pattern.compile("^labels?[.:_/]");

  private record Rule(String key, String label, Glob values, Owner owner) {
    boolean matches(Hold hold) {
      String value =
          switch (key) {
            case "namespace" -> hold.namespace();
            case "account" -> hold.account();
            case "holder" -> hold.holder();
            default -> hold.labels().getOrDefault(key, hold.labels().get(label));
          };
      return value != null && values.matches(value);
    }
  }

  private final List<Rule> mostSpecificFirst;
  private final IdentityHashMap<Hold, List<Owner>> matching = new IdentityHashMap<>();

  /** {@code begun} are the rules that have begun, in the order of their starts. */
  OwnerRules(List<Owner> begun) {
    Map<String, Owner> latest = new HashMap<>();
    begun.forEach(owner -> latest.put(owner.match(), owner));
    mostSpecificFirst =
        latest.values().stream()
            .map(
                owner ->
                    new Rule(
                        owner.key(),
                        LABEL_PREFIX.matcher(owner.key()).replaceFirst(""),
                        owner.values(),
                        owner))
            .sorted(
                Comparator.comparing(Rule::values, Glob.MOST_SPECIFIC_FIRST)
                    .thenComparing(Rule::key))
            .toList();
  }

  Payer payer(@Nullable Hold hold, @Nullable Assignment assignment) {
    String byDefault =
        assignment == null
            ? LedgerLine.UNASSIGNED
            : requireNonNullElse(assignment.team(), LedgerLine.UNASSIGNED);
    if (hold == null) {
      return new Payer(
          byDefault,
          byDefault.equals(LedgerLine.UNASSIGNED) ? Tenure.NONE : Tenure.ASSIGNMENT,
          null,
          null,
          assignment == null ? null : assignment.service(),
          assignment == null ? null : assignment.model(),
          costCenterOf(byDefault));
    }
    List<Owner> rules =
        matching.computeIfAbsent(
            hold,
            unused ->
                mostSpecificFirst.stream()
                    .filter(rule -> rule.matches(hold))
                    .map(Rule::owner)
                    .toList());
    String owned = first(rules, Owner::team, hold.team());
    String namespace = hold.namespace() != null ? hold.namespace() : hold.account();
    String team = owned != null ? owned : requireNonNullElse(namespace, byDefault);
    return new Payer(
        team,
        owned != null ? Tenure.OWNED_HOLD : Tenure.UNOWNED_HOLD,
        hold.holder(),
        namespace,
        first(rules, Owner::service, hold.service()),
        hold.model(),
        first(rules, Owner::costCenter, costCenterOf(team)));
  }

  /** A rule for {@code team=NAME} gives its cost centre to whatever that team pays for. */
  private @Nullable String costCenterOf(String team) {
    for (Rule rule : mostSpecificFirst) {
      if (rule.key.equals("team") && rule.owner.costCenter() != null && rule.values.matches(team)) {
        return rule.owner.costCenter();
      }
    }
    return null;
  }

  private static @Nullable String first(
      List<Owner> rules, Function<Owner, @Nullable String> field, @Nullable String otherwise) {
    for (Owner rule : rules) {
      String value = field.apply(rule);
      if (value != null) {
        return value;
      }
    }
    return otherwise;
  }
}
