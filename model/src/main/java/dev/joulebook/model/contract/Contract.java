package dev.joulebook.model.contract;

import dev.joulebook.model.BadInputException;
import dev.joulebook.model.BadInputException.Code;
import dev.joulebook.model.Fields;
import dev.joulebook.model.Json;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Immutable, validated contract values. A key may be present with a null value, which clears the
 * key when this contract is laid over another.
 */
public final class Contract {
  public static final Contract EMPTY = new Contract(new EnumMap<>(ContractKey.class));

  private final EnumMap<ContractKey, @Nullable Object> values;

  private Contract(EnumMap<ContractKey, @Nullable Object> values) {
    this.values = values;
  }

  /** Reads every field but the {@code ignored} ones as a contract key. */
  public static Contract read(Fields fields, Set<String> ignored) {
    EnumMap<ContractKey, @Nullable Object> values = new EnumMap<>(ContractKey.class);
    Map<String, @Nullable Object> params = new LinkedHashMap<>();
    for (String name : fields.names()) {
      if (name.startsWith(Params.PREFIX)) {
        params.put(name.substring(Params.PREFIX.length()), fields.raw(name));
      } else if (!ignored.contains(name)) {
        ContractKey key = ContractKey.named(name);
        try {
          values.put(key, key.read(fields, name));
        } catch (BadInputException bad) {
          throw new BadInputException(Code.BAD_CONTRACT, bad.reason());
        }
      }
    }
    return new Contract(values).withKnown(ContractKey.PARAMS, params.isEmpty() ? null : params);
  }

  public static Contract fromJson(String json) {
    return read(new Fields(Json.readObject(json), null), Set.of());
  }

  /** The host of power readings that belong to one run alone. */
  public static String privateHost(String run) {
    return Fields.PRIVATE_HOST_PREFIX + run;
  }

  /** This contract with one key set, or cleared by null. */
  public Contract with(ContractKey key, @Nullable Object value) {
    return overlaidBy(
        read(new Fields(Collections.singletonMap(key.label(), value), null), Set.of()));
  }

  /** This contract with one key set, unless the value is null. */
  public Contract withKnown(ContractKey key, @Nullable Object value) {
    return value == null ? this : with(key, value);
  }

  public Contract overlaidBy(Contract other) {
    EnumMap<ContractKey, @Nullable Object> merged = new EnumMap<>(values);
    merged.putAll(other.values);
    if (has(ContractKey.PARAMS) && other.has(ContractKey.PARAMS)) {
      SortedMap<String, String> both = params();
      both.putAll(other.params());
      merged.put(ContractKey.PARAMS, both);
    }
    return new Contract(merged);
  }

  /** A contract for each key that is set or cleared, and for each param. */
  public List<Contract> settings() {
    List<Contract> settings = new ArrayList<>();
    for (ContractKey key : keys()) {
      if (key == ContractKey.PARAMS && has(key)) {
        params().forEach((name, value) -> settings.add(Params.one(name, value)));
      } else {
        settings.add(only(key::equals));
      }
    }
    return settings;
  }

  /** Whether this sets or clears the key or param of one of the {@link #settings}. */
  public boolean mentions(Contract setting) {
    return keys().containsAll(setting.keys())
        && (!has(ContractKey.PARAMS) || params().keySet().containsAll(setting.params().keySet()));
  }

  /** This contract's value for the key or param of one of the {@link #settings}. */
  public @Nullable Object valueFor(Contract setting) {
    return setting.params().isEmpty()
        ? value(setting.keys().iterator().next())
        : params().getOrDefault(setting.params().firstKey(), "");
  }

  /** Whether one of the {@link #settings} would change nothing here. */
  public boolean agreesWith(Contract setting) {
    return Objects.equals(valueFor(setting), setting.valueFor(setting));
  }

  /** The name of one of the {@link #settings}. */
  public String name() {
    return params().isEmpty() ? keys().iterator().next().label() : params().firstKey();
  }

  /** A copy of its params. One that it clears has an empty value. */
  public SortedMap<String, String> params() {
    SortedMap<String, String> params = new TreeMap<>();
    if (values.get(ContractKey.PARAMS) instanceof Map<?, ?> map) {
      map.forEach((name, value) -> params.put(String.valueOf(name), String.valueOf(value)));
    }
    return params;
  }

  public Contract only(Predicate<ContractKey> wanted) {
    EnumMap<ContractKey, @Nullable Object> kept = new EnumMap<>(values);
    kept.keySet().removeIf(wanted.negate());
    return new Contract(kept);
  }

  /** The keys that are set or cleared. */
  public Set<ContractKey> keys() {
    return Collections.unmodifiableSet(values.keySet());
  }

  /** The key's value, else its default. */
  public @Nullable Object value(ContractKey key) {
    Object value = values.get(key);
    return value == null ? key.fallback() : value;
  }

  public boolean has(ContractKey key) {
    return values.get(key) != null;
  }

  public @Nullable String text(ContractKey key) {
    return (String) value(key);
  }

  public @Nullable Double number(ContractKey key) {
    return value(key) instanceof Number number ? number.doubleValue() : null;
  }

  /** A count, or a time in Unix nanoseconds. */
  public @Nullable Long integer(ContractKey key) {
    return (Long) value(key);
  }

  public boolean isTrue(ContractKey key) {
    return value(key) instanceof Boolean truth && truth;
  }

  public List<String> list(ContractKey key) {
    return value(key) instanceof List<?> list
        ? list.stream().map(String::valueOf).toList()
        : List.of();
  }

  /** Whether requests have planned send times, from which the window and limits count. */
  public boolean isScheduled() {
    String load = text(ContractKey.LOAD);
    return "open".equals(load) || "trace".equals(load);
  }

  /** Refuses keys that are valid alone but not together. */
  public void requireConsistent() {
    Long start = integer(ContractKey.WINDOW_START);
    Long end = integer(ContractKey.WINDOW_END);
    if (start != null && end != null && end < start) {
      throw new BadInputException(
          Code.BAD_CONTRACT, "window_end is before window_start; correct one of them");
    }
  }

  public Map<String, @Nullable Object> byLabel() {
    Map<String, @Nullable Object> labelled = new LinkedHashMap<>();
    values.forEach((key, value) -> labelled.put(key.label(), value));
    return labelled;
  }

  public String json() {
    return Json.write(byLabel());
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Contract contract && values.equals(contract.values);
  }

  @Override
  public int hashCode() {
    return json().hashCode();
  }

  @Override
  public String toString() {
    return json();
  }
}
