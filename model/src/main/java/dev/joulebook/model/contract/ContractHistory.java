package dev.joulebook.model.contract;

import dev.joulebook.model.event.Event;
import dev.joulebook.model.event.RunDeclaration;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.TreeMap;

/** All the {@code run} events of one run, and the contract that they add up to in any order. */
public final class ContractHistory {
  private static final Comparator<RunDeclaration> RANK =
      Comparator.comparingInt(RunDeclaration::version).thenComparing(RunDeclaration::override);

  private final List<RunDeclaration> declarations;

  public ContractHistory(Collection<RunDeclaration> declarations) {
    this.declarations = declarations.stream().sorted(RANK).toList();
  }

  /** The history among a run's events of any type. */
  public static ContractHistory among(Collection<? extends Event> events) {
    return new ContractHistory(Event.only(RunDeclaration.class, events));
  }

  public boolean isEmpty() {
    return declarations.isEmpty();
  }

  public int highestVersion() {
    return isEmpty() ? 0 : declarations.get(declarations.size() - 1).version();
  }

  public Contract current() {
    return upTo(Integer.MAX_VALUE);
  }

  /** Keys to which equally ranked events give different values, with no later word on them. */
  public List<ContractKey> conflicts() {
    return Arrays.stream(ContractKey.values())
        .filter(
            key ->
                key == ContractKey.PARAMS
                    ? paramsConflict()
                    : topValues(key, Integer.MAX_VALUE).size() > 1)
        .toList();
  }

  /** Keys of the success criterion that no longer have the value first declared. */
  public List<ContractKey> changedCriterion() {
    Contract first = upTo(isEmpty() ? 0 : declarations.get(0).version());
    Contract current = current();
    return ContractKey.criterion().stream()
        .filter(key -> !Objects.equals(first.value(key), current.value(key)))
        .toList();
  }

  /** Whether any event, of any version, made one of a contract's {@link Contract#settings}. */
  public boolean hasSaid(Contract setting) {
    return declarations.stream()
        .map(RunDeclaration::contract)
        .anyMatch(said -> said.mentions(setting) && said.agreesWith(setting));
  }

  /** Whether any event, of any version, gave the key the value that it has in {@code contract}. */
  public boolean hasSaid(ContractKey key, Contract contract) {
    Contract wanted = Contract.EMPTY.with(key, null).overlaidBy(contract.only(key::equals));
    return wanted.settings().stream().allMatch(this::hasSaid);
  }

  private Contract upTo(int version) {
    Contract contract = Contract.EMPTY;
    for (ContractKey key : ContractKey.values()) {
      NavigableMap<String, Contract> values = topValues(key, version);
      if (!values.isEmpty() && key != ContractKey.PARAMS) {
        contract = contract.overlaidBy(values.lastEntry().getValue());
      }
    }
    return contract.only(contract::has).overlaidBy(params(version));
  }

  /** Each param is that of the highest-ranked event that names it or clears them all. */
  private Contract params(int version) {
    Contract all =
        declarations.stream()
            .filter(
                each ->
                    each.version() <= version
                        && each.contract().keys().contains(ContractKey.PARAMS))
            .sorted(
                RANK.thenComparing(each -> each.contract().only(ContractKey.PARAMS::equals).json()))
            .map(each -> each.contract().only(ContractKey.PARAMS::equals))
            .reduce(Contract.EMPTY, Contract::overlaidBy);
    return all.settings().stream()
        .filter(param -> !Contract.EMPTY.agreesWith(param))
        .reduce(Contract.EMPTY, Contract::overlaidBy);
  }

  private boolean paramsConflict() {
    for (Contract param : params(Integer.MAX_VALUE).settings()) {
      List<RunDeclaration> naming =
          declarations.stream().filter(each -> each.contract().mentions(param)).toList();
      RunDeclaration top = naming.get(naming.size() - 1);
      if (naming.stream()
          .anyMatch(each -> RANK.compare(each, top) == 0 && !each.contract().agreesWith(param))) {
        return true;
      }
    }
    return false;
  }

  /** What the highest-ranked events say of a key, in the order of their encodings. */
  private NavigableMap<String, Contract> topValues(ContractKey key, int version) {
    TreeMap<String, Contract> values = new TreeMap<>();
    RunDeclaration top = null;
    for (RunDeclaration declaration : declarations) {
      if (declaration.version() <= version && declaration.contract().keys().contains(key)) {
        if (top != null && RANK.compare(declaration, top) > 0) {
          values.clear();
        }
        top = declaration;
        Contract value = declaration.contract().only(key::equals);
        values.put(value.json(), value);
      }
    }
    return values;
  }
}
