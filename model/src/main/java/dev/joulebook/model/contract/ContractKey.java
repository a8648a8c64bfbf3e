package dev.joulebook.model.contract;

import dev.joulebook.model.BadInputException;
import dev.joulebook.model.BadInputException.Code;
import dev.joulebook.model.Fields;
import dev.joulebook.model.Words;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Every contract key. Its label is its name in events, files, {@code --set} and SQL. */
@SuppressWarnings("ImmutableEnumChecker") // Fallbacks and choices are boxed values and List.of.
public enum ContractKey {
  SYSTEM(ValueKind.TEXT),
  MODEL(ValueKind.TEXT),
  PRECISION(ValueKind.TEXT),
  ENGINE(ValueKind.TEXT),
  CONFIG(ValueKind.TEXT),
  POWER_CAP_WATTS(ValueKind.POSITIVE),
  ACCELERATOR(ValueKind.TEXT),
  ACCELERATORS(ValueKind.COUNT),
  HOSTS(ValueKind.LIST),
  GPUS(ValueKind.LIST),
  METERS(ValueKind.LIST),
  RATED_WATTS(ValueKind.POSITIVE),
  GPU_METER_TOLERANCE(ValueKind.FRACTION, 0.05),
  METER_TOLERANCE(ValueKind.FRACTION, 0.01),
  TEAM(ValueKind.TEXT),
  TAGS(ValueKind.LIST),

  CURVE(ValueKind.TEXT),
  SCENARIO(ValueKind.TEXT),
  DATASET(ValueKind.TEXT),
  DATASET_SIZE(ValueKind.COUNT),
  /** The shape of the requests, such as their token lengths, where the dataset does not fix it. */
  WORKLOAD(ValueKind.TEXT),
  MAX_SUPPORTED_CONCURRENCY(ValueKind.COUNT),
  LOAD(List.of("closed", "open", "trace", "offline"), null),
  CONCURRENCY(ValueKind.COUNT),
  RATE_PER_S(ValueKind.POSITIVE),
  ARRIVALS(ValueKind.TEXT),
  ENDPOINT(ValueKind.TEXT),
  STREAMING(ValueKind.TRUTH),
  RETRIES(ValueKind.INTEGER),
  TIMEOUT_S(ValueKind.POSITIVE),
  WARMUP_S(ValueKind.AMOUNT),
  CACHE_STATE(ValueKind.TEXT),
  SEED(ValueKind.INTEGER),
  REPETITION(ValueKind.INTEGER),
  RAN_AT(ValueKind.TIME),
  WINDOW_START(ValueKind.TIME),
  WINDOW_END(ValueKind.TIME),
  /** With the next, a time without load, over which idle power is measured. */
  IDLE_START(ValueKind.TIME),
  IDLE_END(ValueKind.TIME),
  MIN_COVERAGE(ValueKind.FRACTION, 0.95),
  /** What request times mean: true instants, right only relative to each other, or not even so. */
  REQUEST_CLOCK(List.of("wall", "relative", "none"), "wall"),
  /** The true start of a run whose own times do not give it. */
  STARTED_AT(ValueKind.TIME),

  SLO_TTFT_MS(ValueKind.POSITIVE),
  SLO_TPOT_MS(ValueKind.POSITIVE),
  SLO_E2E_MS(ValueKind.POSITIVE),
  SLO_TASK_MS(ValueKind.POSITIVE),
  SLO_TOKENS_PER_S_PER_USER(ValueKind.AMOUNT),
  SLO_ATTAINMENT(ValueKind.FRACTION, 0.99),
  REQUIRE_VERDICT(ValueKind.TRUTH, false),

  CURRENCY(ValueKind.CURRENCY),
  ACCELERATOR_HOUR_PRICE(ValueKind.AMOUNT),
  BILLED_HOURS(ValueKind.AMOUNT),
  INPUT_PRICE_PER_MILLION(ValueKind.AMOUNT),
  OUTPUT_PRICE_PER_MILLION(ValueKind.AMOUNT),
  FIXED_COST(ValueKind.AMOUNT),
  OUTAGE_COST(ValueKind.AMOUNT),
  FAILED_TASK_COST(ValueKind.AMOUNT),
  KWH_PRICE(ValueKind.AMOUNT),
  PUE(ValueKind.FACTOR),
  GRID_G_CO2E_PER_KWH(ValueKind.AMOUNT),

  SOURCE(ValueKind.TEXT),
  IMPORTED_FROM(ValueKind.TEXT),
  SIMULATED(ValueKind.TRUTH, false),
  VERIFICATION(List.of("verified", "provisional", "unverified"), "unverified"),
  AVAILABILITY(ValueKind.TEXT),
  DIVISION(ValueKind.TEXT),
  ACCURACY(ValueKind.NUMBER),
  ACCURACY_TARGET(ValueKind.NUMBER),

  // Later keys go last, so that the columns of the runs view keep their places.

  /** Whether the load ran on from before the window until after it. */
  STEADY_STATE(ValueKind.TRUTH, false),
  /** The window opens this much later than it otherwise would. */
  SKIP_FIRST_S(ValueKind.AMOUNT),
  /** Settings under names of the user's choosing. Each is set, amended and cleared by itself. */
  PARAMS(ValueKind.MAP);

  private final ValueKind kind;
  private final @Nullable Object fallback;
  private final List<String> choices;

  ContractKey(ValueKind kind) {
    this(kind, null, List.of());
  }

  ContractKey(ValueKind kind, Object fallback) {
    this(kind, fallback, List.of());
  }

  ContractKey(List<String> choices, @Nullable String fallback) {
    this(ValueKind.TEXT, fallback, choices);
  }

  ContractKey(ValueKind kind, @Nullable Object fallback, List<String> choices) {
    this.kind = kind;
    this.fallback = fallback;
    this.choices = choices;
  }

  /** Finds a key, forgiving case, spaces and hyphens; an unknown one names its nearest. */
  public static ContractKey named(String name) {
    Optional<ContractKey> found = find(name);
    if (found.isPresent()) {
      return found.get();
    }
    String label = spelling(name);
    List<String> labels = Arrays.stream(values()).map(ContractKey::label).toList();
    throw new BadInputException(
        Code.BAD_CONTRACT,
        "unknown contract key %s; did you mean %s? (docs/events.md lists them all)"
            .formatted(Words.quote(name), Words.nearest(label, labels)));
  }

  /** Like {@link #named}, and empty for an unknown key. */
  public static Optional<ContractKey> find(String name) {
    String label = spelling(name);
    return Arrays.stream(values()).filter(key -> key.label().equals(label)).findFirst();
  }

  private static String spelling(String name) {
    return name.strip().toLowerCase(Locale.ROOT).replaceAll("[ -]", "_");
  }

  /** The keys that decide what counts as a success. */
  public static Set<ContractKey> criterion() {
    return EnumSet.range(SLO_TTFT_MS, REQUIRE_VERDICT);
  }

  public String label() {
    return Words.label(this);
  }

  public ValueKind kind() {
    return kind;
  }

  /** The value of a key that nobody set. */
  public @Nullable Object fallback() {
    return fallback;
  }

  @Nullable Object read(Fields fields, String name) {
    Object value = kind.read(fields, name);
    if (value == null || choices.isEmpty()) {
      return value;
    }
    String choice = value.toString().toLowerCase(Locale.ROOT);
    if (!choices.contains(choice)) {
      throw fields.wrong(name, "one of " + String.join(", ", choices));
    }
    return choice;
  }
}
