package dev.joulebook.ingest.bench;

import static java.util.Objects.requireNonNullElse;

import dev.joulebook.ingest.config.ConfigReader;
import dev.joulebook.ingest.config.Values;
import dev.joulebook.ingest.importing.Settings;
import dev.joulebook.ingest.importing.Tokenizer;
import dev.joulebook.ingest.load.Stage;
import dev.joulebook.ingest.openai.Target;
import dev.joulebook.ingest.sweep.CommandTemplate;
import dev.joulebook.ingest.sweep.Configuration;
import dev.joulebook.ingest.sweep.Matrix;
import dev.joulebook.ingest.text.Tree;
import dev.joulebook.ingest.workload.Arrivals;
import dev.joulebook.ingest.workload.Task;
import dev.joulebook.ingest.workload.TaskConfig;
import dev.joulebook.ingest.workload.TaskMix;
import dev.joulebook.model.BadInputException;
import dev.joulebook.model.Fingerprint;
import dev.joulebook.model.Numbers;
import dev.joulebook.model.Words;
import dev.joulebook.model.contract.Contract;
import dev.joulebook.model.contract.ContractKey;
import dev.joulebook.model.event.Phase;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumSet;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.UUID;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * All that is decided before the first request. Its keys are those of the command line and the YAML
 * file.
 */
public final class Experiment {
  private static final Set<ContractKey> OWN_KEYS =
      EnumSet.of(
          ContractKey.LOAD,
          ContractKey.CONCURRENCY,
          ContractKey.RATE_PER_S,
          ContractKey.WINDOW_START,
          ContractKey.WINDOW_END,
          ContractKey.STEADY_STATE);
  private static final double MOST_USERS = 1_000_000;

  final Target target;
  final @Nullable Tokenizer tokenizer;
  final TaskMix mix;
  final LoadModel load;
  final double warmupS;
  final double idleS;
  final long seed;
  final boolean findMax;
  final double ceiling;
  final @Nullable Matrix matrix;
  private final List<Double> levels;
  private final Arrivals arrivals;
  private final @Nullable Double durationS;
  private final long requests;
  private final double drainS;
  final int retries;
  private final int repeat;
  private final boolean byRules;
  private final boolean steady;
  private final String name;
  private final @Nullable String sweepStem;
  private final boolean seedGiven;
  private final Contract overrides;
  private final @Nullable Path meters;
  private final List<String> serverMetrics;
  private final List<String> gauges;

  /** {@code given} outranks the file's own {@code contract}. */
  public Experiment(ConfigReader reader, Settings given) {
    reader.requireKeysOf(
        ExperimentConfig.class, Target.Config.class, TaskMix.Config.class, TaskConfig.class);
    reader.reading(CommandTemplate.class, CommandTemplate::read);
    ExperimentConfig config = reader.bindPart(ExperimentConfig.class);
    meters = config.meters();
    serverMetrics = config.serverMetrics() == null ? List.of() : config.serverMetrics().texts();
    gauges =
        requireNonNullElse(config.gauge(), Tree.EMPTY).texts().entrySet().stream()
            .map(gauge -> gauge.getKey() + "=" + gauge.getValue())
            .toList();
    Settings settings =
        Settings.grouped(requireNonNullElse(config.contract(), Tree.EMPTY).values(), null)
            .overlaidBy(given);
    overrides = settings.contract();
    refuseOwnKeys(overrides);
    target = new Target(reader, System.getenv());
    matrix =
        config.server() == null
            ? null
            : new Matrix(
                reader,
                config.server(),
                requireNonNullElse(config.matrix(), Tree.EMPTY),
                overrides,
                target);
    refuseOwnKeys(configurations().get(0).contract());
    tokenizer = config.tokenizer() == null ? null : new Tokenizer(config.tokenizer());
    mix = new TaskMix(reader, tokenizer);
    load =
        config.trace() != null
            ? LoadModel.TRACE
            : config.rate() != null ? LoadModel.OPEN : LoadModel.CLOSED;
    arrivals = Arrivals.parse(requireNonNullElse(config.arrivals(), "poisson"));
    findMax = requireNonNullElse(config.findMax(), false);
    byRules = config.rules() != null;
    ceiling =
        load == LoadModel.CLOSED && (findMax || byRules)
            ? requireNonNullElse(config.maxConcurrency(), 4096L).doubleValue()
            : 1e6;
    levels = byRules ? ruleLevels(config) : levels(config);
    requests = requireNonNullElse(config.requests(), Stage.UNLIMITED);
    boolean timed =
        config.duration() != null || (requests == Stage.UNLIMITED && load != LoadModel.TRACE);
    durationS = timed ? requireNonNullElse(config.duration(), 60.0) : null;
    warmupS = requireNonNullElse(config.warmup(), 5.0);
    // A count, a trace and the rules each fix which requests are measured.
    steady =
        warmupS > 0
            && requests == Stage.UNLIMITED
            && load != LoadModel.TRACE
            && !byRules
            && !requireNonNullElse(config.drainWarmup(), false);
    idleS = requireNonNullElse(config.idle(), 0.0);
    drainS = requireNonNullElse(config.drain(), -1.0);
    retries = requireNonNullElse(config.retries(), 0L).intValue();
    repeat = requireNonNullElse(config.repeat(), 1L).intValue();
    seed = requireNonNullElse(config.seed(), (long) new Random().nextInt(1_000_000_000));
    seedGiven = config.seed() != null;
    String chosen = config.run() == null ? settings.run() : config.run();
    String now =
        DateTimeFormatter.ofPattern("uuuuMMdd-HHmmss").format(OffsetDateTime.now(ZoneOffset.UTC));
    sweepStem =
        matrix == null || chosen != null
            ? null
            : "sweep-"
                + new Fingerprint()
                    .add(reader.tree().digest())
                    .add(overrides.json())
                    .hex()
                    .substring(0, 6)
                + "-";
    name =
        requireNonNullElse(
            chosen,
            sweepStem != null
                ? sweepStem + now
                : "bench-" + now + "-" + UUID.randomUUID().toString().substring(0, 4));
    if (findMax && (byRules || levels.size() > 1 || repeat > 1 || !hasSlo())) {
      throw new BadInputException(
          "find_max starts from one level, without rules or repeat, and needs a limit such as --set slo_ttft_ms=500");
    }
  }

  /** The meter list that the experiment's file names. */
  public @Nullable Path meters() {
    return meters;
  }

  /** The addresses of the servers' metrics that the file names. */
  public List<String> serverMetrics() {
    return serverMetrics;
  }

  /** The file's mapped gauges, each as {@code NAME=FORMULA}. */
  public List<String> gauges() {
    return gauges;
  }

  /**
   * Every level once, then every level again: drift then shows as spread, not as a slope of the
   * curve.
   */
  public List<Point> points() {
    return IntStream.rangeClosed(1, repeat)
        .boxed()
        .flatMap(
            repetition ->
                configurations().stream()
                    .flatMap(
                        configuration ->
                            levels.stream().map(level -> point(level, repetition, configuration))))
        .toList();
  }

  /** The points in order, in groups that each have one start of the server. */
  List<List<Point>> blocks() {
    List<Point> points = points();
    int size = matrix == null ? points.size() : levels.size();
    return IntStream.range(0, points.size() / size)
        .mapToObj(i -> points.subList(i * size, (i + 1) * size))
        .toList();
  }

  Point point(double level, int repetition, Configuration configuration) {
    return new Point(
        level,
        repetition,
        byRules ? Double.valueOf(EndpointsRules.seconds(level)) : durationS,
        configuration);
  }

  /** Present if the experiment starts the server itself. */
  public Optional<Matrix> matrix() {
    return Optional.ofNullable(matrix);
  }

  /**
   * For a sweep that was given no name: what that of every sweep with the same plan begins with.
   */
  public Optional<String> sweepStem() {
    return Optional.ofNullable(sweepStem);
  }

  public boolean hasGivenSeed() {
    return seedGiven;
  }

  public boolean isSearch() {
    return findMax;
  }

  /** The hosts that the user says the endpoint runs on. */
  public List<String> hosts() {
    return overrides.list(ContractKey.HOSTS);
  }

  public String runName(Point point) {
    String stem = name + point.configuration().inNames();
    if (levels.size() == 1 && repeat == 1 && !findMax) {
      return stem;
    }
    String letter = load == LoadModel.CLOSED ? "c" : load == LoadModel.OPEN ? "rate" : "x";
    return stem
        + "-"
        + letter
        + plain(point.level())
        + (repeat > 1 ? "-r" + point.repetition() : "");
  }

  /** What the names of its runs begin with. */
  public String name() {
    return name;
  }

  /** Whether a stored run's name is one that this experiment may use. */
  public boolean mayName(String run) {
    return findMax
        ? run.startsWith(name + "-")
        : points().stream().map(this::runName).anyMatch(run::equals);
  }

  public String describe(double level) {
    return switch (load) {
      case CLOSED -> "concurrency " + plain(level);
      case OPEN -> plain(level) + " tasks/s, " + arrivals.name();
      case TRACE -> "trace at " + plain(level) + "x";
    };
  }

  /** How long a point offers load, where that is known beforehand. */
  public @Nullable Double plannedSeconds(Point point) {
    Double trace = mix.traceSeconds();
    boolean counted = requests != Stage.UNLIMITED;
    if (counted && load != LoadModel.OPEN) {
      return null;
    }
    double own =
        trace != null
            ? trace / point.level()
            : counted ? requests / point.level() : Double.POSITIVE_INFINITY;
    return Math.min(own, requireNonNullElse(point.durationS(), own));
  }

  /** The seconds besides the points' own: warm-ups, and the idle period. */
  public double overheadSeconds() {
    return idleS * blocks().size() + warmupS * points().size();
  }

  public String summary() {
    return "%s on %s; workload: %s; seed %d".formatted(target.model(), target.label(), mix, seed);
  }

  /** A steady load is one stage. Otherwise the warm-up finishes before the window opens. */
  List<Stage> stages(Point point) {
    return (warmupS > 0 && !steady
            ? Stream.of(Phase.WARMUP, Phase.MEASURE)
            : Stream.of(Phase.MEASURE))
        .map(phase -> stage(point, phase))
        .toList();
  }

  Stage stage(Point point, Phase phase) {
    boolean warmup = phase == Phase.WARMUP;
    // The levels of a repetition get the same lengths, so that they differ only in load.
    long lengthSeed =
        new Fingerprint()
            .add(seed)
            .add(mix.isWarm() ? null : point.repetition() + " " + phase)
            .value();
    long textSeed =
        new Fingerprint().add(lengthSeed).add(mix.isWarm() ? null : (Object) point.level()).value();
    Iterator<Task> tasks = mix.tasks(lengthSeed, textSeed, point.level());
    if (load == LoadModel.OPEN) {
      tasks =
          arrivals.schedule(
              tasks,
              point.level(),
              new Random(new Fingerprint().add(seed).add(point.repetition()).add(phase).value()));
    }
    Double seconds = warmup ? Double.valueOf(warmupS) : point.durationS();
    return new Stage(
        phase,
        load == LoadModel.CLOSED ? (int) point.level() : 0,
        tasks,
        seconds == null ? Stage.UNLIMITED : Math.round(seconds * 1e9),
        byRules && !warmup ? mix.promptCount() : 0,
        warmup ? Stage.UNLIMITED : requests,
        drainS < 0 ? Stage.UNLIMITED : Math.round(drainS * 1e9),
        retries,
        tokenizer != null,
        steady ? Math.max(1, Math.round(warmupS * 1e9)) : 0);
  }

  /**
   * {@code found} is what running has shown: the meters' hosts, the idle period, a simulated
   * server.
   */
  Contract contract(Point point, Contract found) {
    return found
        .with(ContractKey.SOURCE, "bench")
        .with(ContractKey.MODEL, target.model())
        .with(ContractKey.ENDPOINT, target.label())
        .with(ContractKey.STREAMING, target.isStreaming())
        .with(ContractKey.DATASET, mix.toString())
        .with(ContractKey.LOAD, Words.label(load))
        .withKnown(
            ContractKey.CONCURRENCY,
            load == LoadModel.CLOSED ? (Object) Math.round(point.level()) : null)
        .withKnown(
            ContractKey.MAX_SUPPORTED_CONCURRENCY, byRules ? (Object) Math.round(ceiling) : null)
        .withKnown(ContractKey.RATE_PER_S, load == LoadModel.OPEN ? (Object) point.level() : null)
        .withKnown(
            ContractKey.ARRIVALS,
            load == LoadModel.OPEN
                ? arrivals.name()
                : load == LoadModel.TRACE ? describe(point.level()) : null)
        .with(ContractKey.TIMEOUT_S, target.timeoutS())
        .with(ContractKey.WARMUP_S, warmupS)
        .withKnown(ContractKey.STEADY_STATE, steady ? true : null)
        .with(ContractKey.RETRIES, retries)
        .with(ContractKey.CACHE_STATE, mix.isWarm() ? "warm" : "cold")
        .with(ContractKey.SEED, seed)
        .with(ContractKey.REPETITION, point.repetition())
        .overlaidBy(overrides)
        .overlaidBy(point.configuration().contract());
  }

  private List<Configuration> configurations() {
    return matrix == null ? List.of(Configuration.NONE) : matrix.configurations();
  }

  private static void refuseOwnKeys(Contract given) {
    if (!Collections.disjoint(given.keys(), OWN_KEYS)) {
      throw new BadInputException(
          "bench records the load and the window itself; use --concurrency, --rate or --trace instead of contract keys");
    }
  }

  private boolean hasSlo() {
    return ContractKey.criterion().stream().anyMatch(overrides::has);
  }

  private List<Double> ruleLevels(ExperimentConfig config) {
    if (!EndpointsRules.NAME.equals(config.rules())) {
      throw new BadInputException("rules must be " + EndpointsRules.NAME);
    }
    if (config.maxConcurrency() == null
        || config.duration() != null
        || config.requests() != null
        || !target.isStreaming()) {
      throw new BadInputException(
          "rules need max_concurrency and streaming, and set the durations themselves");
    }
    return EndpointsRules.levels((int) ceiling);
  }

  private List<Double> levels(ExperimentConfig config) {
    String key =
        load == LoadModel.CLOSED ? "concurrency" : load == LoadModel.OPEN ? "rate" : "speed";
    List<Double> all = new ArrayList<>();
    Values given =
        load == LoadModel.CLOSED
            ? config.concurrency()
            : load == LoadModel.OPEN ? config.rate() : config.speed();
    for (String text : given == null || given.texts().isEmpty() ? List.of("1") : given.texts()) {
      double level = Numbers.decimal(text).map(BigDecimal::doubleValue).orElse(0.0);
      if (level < 1e-6
          || level > MOST_USERS
          || (load == LoadModel.CLOSED && level != Math.rint(level))
          || all.contains(level)) {
        throw new BadInputException(
            "%s has %s; list different numbers above 0, such as 1,4,16"
                .formatted(key, Words.quote(text)));
      }
      all.add(level);
    }
    return all;
  }

  private static String plain(double level) {
    return BigDecimal.valueOf(level).stripTrailingZeros().toPlainString();
  }
}
