package dev.joulebook.ingest.importing.inferenceperf;

import dev.joulebook.ingest.config.ConfigReader;
import dev.joulebook.ingest.importing.ImportOptions;
import dev.joulebook.ingest.importing.Importer;
import dev.joulebook.ingest.importing.Intake;
import dev.joulebook.ingest.importing.audit.ToolSettings;
import dev.joulebook.ingest.text.InputFile;
import dev.joulebook.ingest.text.Tree;
import dev.joulebook.model.BadInputException;
import dev.joulebook.model.contract.Contract;
import dev.joulebook.model.contract.ContractKey;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;

/** inference-perf's reports: a run for each stage, with its requests where those were saved. */
public final class InferencePerfImporter implements Importer {
  private static final Pattern REPORT =
      Pattern.compile("(.*)(stage_\\d+|summary|per_request)(_lifecycle_metrics\\.json)");

  private static final Pattern NOT_SHAPE = Pattern.compile(".*(total_count|seed)=.*");

  @Override
  public String name() {
    return "inference-perf";
  }

  @Override
  public boolean recognises(InputFile file, ImportOptions options) {
    return (file.hasKeys("load_summary", "successes")
            && file.mentions(
                "\"schedule_delay\"", "\"throughput\"", "\"latency\"", "\"requested_rate\""))
        || isPerRequest(file);
  }

  /** The summary of all stages is no operating point, and would count their work twice. */
  @Override
  public List<InputFile> companions(InputFile file) {
    List<InputFile> companions = new ArrayList<>(isPerRequest(file) ? stages(file) : List.of());
    if (isPerRequest(file) || file.name().contains("stage_")) {
      report(file, "summary").ifPresent(companions::add);
    }
    file.sibling("config.yaml").ifPresent(companions::add);
    return companions;
  }

  @Override
  public void read(InputFile file, Intake intake) {
    if (file.name().matches("adapter_.*_lifecycle_metrics\\.json")) {
      throw new BadInputException(
          file
              + ": one adapter's share of the stages, and no run of its own; import the stage reports");
    }
    Tree config =
        file.sibling("config.yaml")
            .map(ConfigReader::of)
            .map(ConfigReader::tree)
            .orElse(Tree.EMPTY);
    Contract shared = contract(config);
    List<Lifecycle> requests = new ArrayList<>();
    List<Stage> stages =
        (isPerRequest(file) ? stages(file) : List.of(file))
            .stream().map(Tree::read).map(Stage::new).toList();
    if (isPerRequest(file)) {
      Lifecycle.reader(file)
          .eachObject(row -> requests.add(intake.within(file, () -> Lifecycle.read(row))));
      requests.sort(Comparator.comparingDouble(Lifecycle::start));
    }
    if (stages.isEmpty()) {
      intake.note(file + ": no stage report lies beside it, so all its requests are one run");
      Stage whole = new Stage(report(file, "summary").map(Tree::read).orElse(Tree.EMPTY));
      String run = intake.runName(name() + "-" + digest(requests));
      intake.within(file, () -> whole.events(run, shared, requests)).forEach(intake::accept);
      return;
    }
    // Requests name no stage, but stages follow each other, and their counts say where each ends.
    if (!requests.isEmpty()
        && (stages.stream().mapToLong(Stage::attempts).sum() != requests.size()
            || stages.stream()
                .anyMatch(stage -> stage.attempts() < 0 || stage.attempts() > requests.size()))) {
      intake.note(
          file
              + ": its requests do not add up to those of the stage reports, so the stages are imported as totals");
      requests.clear();
    }
    int from = 0;
    for (Stage stage : stages) {
      List<Lifecycle> own =
          requests.isEmpty() ? List.of() : requests.subList(from, from + (int) stage.attempts());
      from += own.size();
      String run =
          intake.runName(name() + "-" + (own.isEmpty() ? stage.summary().digest() : digest(own)));
      intake.within(file, () -> stage.events(run, shared, own)).forEach(intake::accept);
    }
  }

  private static Contract contract(Tree config) {
    Tree server = config.at("server");
    Tree data = config.at("data");
    Tree load = config.at("load");
    String path = data.text("path");
    Contract contract = server.describe(Contract.EMPTY, ContractKey.MODEL, "model_name");
    contract = config.at("api").describe(contract, ContractKey.STREAMING, "streaming");
    contract = load.describe(contract, ContractKey.TIMEOUT_S, "request_timeout");
    String arrivals = String.valueOf(load.text("type"));
    return contract
        .withKnown(
            ContractKey.DATASET,
            ToolSettings.joined(
                data.text("type"), path == null ? null : path.replaceFirst(".*/(?=.)", "")))
        .withKnown(
            ContractKey.WORKLOAD,
            new ToolSettings()
                .addAllBut(data, Pattern.compile("type|path"))
                .without(NOT_SHAPE)
                .brief())
        .withKnown(ContractKey.ARRIVALS, arrivals.matches("constant|poisson") ? arrivals : null)
        .withKnown(ContractKey.ENDPOINT, ToolSettings.addresses(server.text("base_url")))
        .withKnown(
            ContractKey.TAGS,
            new ToolSettings()
                .put("api", config.at("api").text("type"))
                .put("server", server.text("type"))
                .add(server, "ignore_eos")
                .add(load, "lora_traffic_split")
                .list());
  }

  private static String digest(List<Lifecycle> requests) {
    return new Tree(
            Map.of(
                "times",
                requests.stream()
                    .flatMapToDouble(request -> DoubleStream.of(request.start(), request.end()))
                    .toArray()))
        .digest();
  }

  private static boolean isPerRequest(InputFile file) {
    return file.hasKeys("start_time", "end_time", "info")
        && (file.hasKeys("request")
            || file.hasKeys("response")
            || file.name().contains("per_request"));
  }

  private static List<InputFile> stages(InputFile file) {
    return IntStream.iterate(0, i -> i + 1)
        .mapToObj(i -> report(file, "stage_" + i))
        .takeWhile(Optional::isPresent)
        .flatMap(Optional::stream)
        .toList();
  }

  private static Optional<InputFile> report(InputFile file, String kind) {
    Matcher name = REPORT.matcher(file.name());
    return name.matches() ? file.sibling(name.group(1) + kind + name.group(3)) : Optional.empty();
  }
}
