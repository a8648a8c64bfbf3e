package dev.joulebook.ingest.importing.endpoints;

import static java.util.Objects.requireNonNullElse;

import dev.joulebook.ingest.config.ConfigReader;
import dev.joulebook.ingest.importing.audit.ToolFigures;
import dev.joulebook.ingest.importing.audit.ToolSettings;
import dev.joulebook.ingest.text.Tree;
import dev.joulebook.model.contract.Contract;
import dev.joulebook.model.contract.ContractKey;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The contract that a point's files of settings add up to. */
final class Description {
  private static final Pattern NOT_SAMPLING = Pattern.compile("name|tokenizer_name|seed|streaming");

  private Description() {}

  /** What a submission declares outranks what the client was told, and that the folder's name. */
  static Contract of(RunFolder folder, Tree summary, Tree metadata) {
    Tree config = folder.config().map(ConfigReader::of).map(ConfigReader::tree).orElse(Tree.EMPTY);
    Tree point = point(folder);
    Tree system = folder.system().map(Tree::read).orElse(Tree.EMPTY);
    Contract contract =
        client(config)
            .overlaidBy(load(summary.at("run_config.load_pattern")))
            .withKnown(ContractKey.MODEL, folder.model())
            .overlaidBy(system(system, point.each("nodes_used")));
    for (Tree source : List.of(system, metadata)) {
      contract = contract.withKnown(ContractKey.CONFIG, parallelism(source));
    }
    contract =
        metadata
            .describe(contract, ContractKey.CONCURRENCY, "concurrency")
            .overlaidBy(point(point));
    // Where one dataset serves both purposes, an accuracy pass shows its size.
    if (folder.model() != null
        && String.valueOf(point.text("dataset_type")).matches("(?i)accuracy.*performance")) {
      List<Tree> scores =
          folder.accuracyOfCurve().map(Tree::read).orElse(Tree.EMPTY).each("accuracy_scores");
      contract =
          scores.size() == 1
              ? scores.get(0).describe(contract, ContractKey.DATASET_SIZE, "unit_samples")
              : contract;
    }
    if (!contract.has(ContractKey.LOAD) && contract.has(ContractKey.CONCURRENCY)) {
      contract = contract.with(ContractKey.LOAD, "closed");
    }
    return contract.withKnown(
        ContractKey.ACCURACY,
        folder
            .accuracy()
            .map(Tree::read)
            .map(Description::score)
            .orElseGet(() -> declaredScore(system)));
  }

  /** The span over which a point says that it issued the requests of its steady state. */
  static @Nullable Double steadySeconds(RunFolder folder) {
    return point(folder).at("steady_state.window").figure("duration_s");
  }

  private static Tree point(RunFolder folder) {
    return folder.point().map(ConfigReader::of).map(ConfigReader::tree).orElse(Tree.EMPTY);
  }

  private static Contract client(Tree config) {
    Contract contract =
        config
            .at("model_params")
            .describe(load(config.at("settings.load_pattern")), ContractKey.MODEL, "name");
    contract =
        config.at("settings.runtime").describe(contract, ContractKey.SEED, "scheduler_random_seed");
    Tree params = config.at("model_params");
    String streaming = String.valueOf(params.text("streaming"));
    contract =
        contract
            .withKnown(
                ContractKey.STREAMING,
                streaming.matches("on|off|true|false") ? streaming.matches("on|true") : null)
            .withKnown(ContractKey.TAGS, new ToolSettings().addAllBut(params, NOT_SAMPLING).list());
    for (Tree dataset : config.each("datasets")) {
      String path = dataset.text("path");
      if (!"accuracy".equals(dataset.text("type"))) {
        return contract.withKnown(
            ContractKey.DATASET,
            path == null ? dataset.text("name") : path.replaceFirst(".*/", ""));
      }
    }
    return contract;
  }

  private static Contract load(Tree pattern) {
    return switch (String.valueOf(pattern.text("type"))) {
      case "poisson" ->
          pattern.describe(
              Contract.EMPTY.with(ContractKey.LOAD, "open").with(ContractKey.ARRIVALS, "poisson"),
              ContractKey.RATE_PER_S,
              "target_qps");
      case "max_throughput" -> Contract.EMPTY.with(ContractKey.LOAD, "offline");
      default ->
          pattern.describe(
              scenario(pattern.text("type")), ContractKey.CONCURRENCY, "target_concurrency");
    };
  }

  /** Only the load pattern says which kind of benchmark a point belongs to. */
  private static Contract scenario(@Nullable String loadPattern) {
    return switch (String.valueOf(loadPattern)) {
      case "agentic_inference" -> Contract.EMPTY.with(ContractKey.SCENARIO, "agentic");
      case "concurrency" -> Contract.EMPTY.with(ContractKey.SCENARIO, "single-turn");
      default -> Contract.EMPTY;
    };
  }

  private static Contract point(Tree point) {
    String pattern = point.at("runtime_settings").text("load_pattern");
    Contract contract = identity(point).overlaidBy(scenario(pattern));
    if ("poisson".equals(pattern) || "max_throughput".equals(pattern)) {
      contract = contract.overlaidBy(load(new Tree(Map.of("type", pattern))));
    }
    contract = point.describe(contract, ContractKey.CONCURRENCY, "concurrency");
    contract = point.describe(contract, ContractKey.DATASET, "dataset");
    contract = point.at("warmup").describe(contract, ContractKey.WARMUP_S, "duration_s");
    if (!point.values().isEmpty()) {
      // A point that does not declare itself the Offline one is not.
      contract =
          contract.withKnown(
              ContractKey.TAGS,
              new ToolSettings()
                  .add(point, "region")
                  .put("offline", requireNonNullElse(point.text("offline"), "none"))
                  .add(point, "seed_set", "c_min_override")
                  .list());
    }
    return "dedicated".equals(point.text("offline"))
        ? contract.with(ContractKey.LOAD, "offline")
        : contract;
  }

  private static Contract identity(Tree source) {
    Contract contract = source.describe(Contract.EMPTY, ContractKey.MODEL, "model_name");
    contract = source.describe(contract, ContractKey.PRECISION, "model_precision");
    contract =
        source.describe(
            contract, ContractKey.MAX_SUPPORTED_CONCURRENCY, "max_supported_concurrency");
    return contract.withKnown(ContractKey.DIVISION, lower(source.text("division")));
  }

  private static Contract system(Tree system, List<Tree> nodesUsed) {
    Contract contract = system.describe(identity(system), ContractKey.SYSTEM, "system_name");
    contract = system.describe(contract, ContractKey.ENGINE, "serving_framework");
    contract = system.describe(contract, ContractKey.DATASET, "dataset_id");
    contract =
        contract.withKnown(
            ContractKey.AVAILABILITY, lower(system.text("system_availability_status")));
    SortedSet<String> models = new TreeSet<>();
    double count = 0;
    for (Tree node :
        system.each("node_types").isEmpty() ? List.of(system) : system.each("node_types")) {
      Double nodes = nodes(node, nodesUsed);
      for (Tree accelerator :
          node.each("accelerator_info").isEmpty() ? List.of(node) : node.each("accelerator_info")) {
        String model = accelerator.text("accelerator_model_name");
        if (model != null && !model.equalsIgnoreCase("N/A") && !Objects.equals(nodes, 0.0)) {
          models.add(model);
          count +=
              requireNonNullElse(
                  ToolFigures.times(accelerator.figure("accelerators_per_node"), nodes),
                  Double.NaN);
        }
      }
    }
    return contract
        .withKnown(ContractKey.ACCELERATOR, models.isEmpty() ? null : String.join(" + ", models))
        .withKnown(
            ContractKey.ACCELERATORS, count >= 1 && count <= 1e6 ? (Long) Math.round(count) : null);
  }

  /** A curve describes its whole system once, and a point may use only some of its nodes. */
  private static @Nullable Double nodes(Tree type, List<Tree> used) {
    if (used.isEmpty()) {
      return type.figure("number_of_nodes");
    }
    String id = "system_node_ensemble_id";
    for (Tree some : used) {
      if (Objects.equals(some.figure(id), type.figure(id))) {
        return some.figure("nodes");
      }
    }
    return type.figure(id) == null ? null : Double.valueOf(0);
  }

  private static @Nullable String parallelism(Tree source) {
    String settings =
        source.settings(
            "tensor_parallel",
            "pipeline_parallel",
            "expert_parallel",
            "data_parallel",
            "batch",
            "disaggregated",
            "config_summary");
    return settings.isEmpty() ? null : ToolSettings.shorten(settings);
  }

  /**
   * As the submission checker has it: datasets weigh by their samples, and an agentic run's score
   * on the performance data is gated apart. The file's own average does neither.
   */
  private static @Nullable Double score(Tree results) {
    List<Tree> all = results.each("accuracy_scores");
    List<Tree> scores =
        all.stream()
            .filter(
                score ->
                    !"performance".equals(score.text("dataset_type"))
                        && !"performance".equals(score.text("dataset_name")))
            .toList();
    double sum = 0;
    double samples = 0;
    for (Tree score : scores) {
      double weight = requireNonNullElse(score.firstFigure("unit_samples", "num_samples"), 1.0);
      sum += weight * requireNonNullElse(headline(score, "score"), Double.NaN);
      samples += weight;
    }
    if (Double.isFinite(sum / samples)) {
      return scores.size() == 1 ? headline(scores.get(0), "score") : Double.valueOf(sum / samples);
    }
    return scores.size() == all.size() ? results.figure("average_accuracy") : null;
  }

  private static @Nullable Double declaredScore(Tree system) {
    Tree datasets = system.at("measured_accuracy_score");
    return datasets.values().size() == 1
        ? headline(datasets.child(datasets.values().keySet().iterator().next()), "scores")
        : system.figure("measured_accuracy_score");
  }

  /** A summary is scored several ways, of which ROUGE-1 is the first. */
  private static @Nullable Double headline(Tree owner, String key) {
    Tree several = owner.child(key);
    if (several.values().size() == 1) {
      return several.figure(several.values().keySet().iterator().next());
    }
    return several.values().isEmpty() ? owner.figure(key) : several.figure("rouge1");
  }

  private static @Nullable String lower(@Nullable String text) {
    return text == null ? null : text.toLowerCase(Locale.ROOT);
  }
}
