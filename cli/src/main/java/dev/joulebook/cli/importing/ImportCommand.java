package dev.joulebook.cli.importing;

import dev.joulebook.cli.options.ContractOptions;
import dev.joulebook.cli.options.WriteOptions;
import dev.joulebook.cli.terminal.StatusLine;
import dev.joulebook.ingest.importing.EnergyColumn;
import dev.joulebook.ingest.importing.Formats;
import dev.joulebook.ingest.importing.ImportGroup;
import dev.joulebook.ingest.importing.ImportOptions;
import dev.joulebook.ingest.importing.Manifest;
import dev.joulebook.ingest.importing.PathPattern;
import dev.joulebook.ingest.importing.Settings;
import dev.joulebook.ingest.importing.StagedImport;
import dev.joulebook.ingest.importing.Tokenizer;
import dev.joulebook.ingest.importing.calls.CallMapping;
import dev.joulebook.ingest.table.ColumnMap;
import dev.joulebook.ingest.text.DateOrder;
import dev.joulebook.ingest.text.DecimalMark;
import dev.joulebook.model.BadInputException;
import dev.joulebook.model.Fields;
import dev.joulebook.model.contract.Contract;
import dev.joulebook.model.contract.ContractKey;
import dev.joulebook.model.event.Boundary;
import dev.joulebook.server.pipeline.Pipeline;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "import",
    description =
        "Read results, power logs, production calls and the fleet's records, and return once they can be queried.")
public final class ImportCommand implements Callable<Integer> {
  private static final long LARGE_BYTES = 256L << 20;

  @Parameters(paramLabel = "PATH", description = "Files or folders, gzipped or not.")
  List<Path> paths = new ArrayList<>();

  @Option(
      names = "--power",
      paramLabel = "FILE",
      description = "A power log, for the runs imported with it, or alone for --host or --run.")
  List<Path> power = new ArrayList<>();

  @Option(
      names = "--manifest",
      paramLabel = "FILE",
      description = "A CSV with path, power and contract keys, a row per run.")
  @Nullable Path manifest;

  @Option(
      names = "--run",
      paramLabel = "NAME",
      description =
          "The run's name (default: from its content), or the stored run that --power is for.")
  @Nullable String run;

  @Option(names = "--host", paramLabel = "HOST", description = "The host of the power readings.")
  @Nullable String host;

  @Option(
      names = "--site",
      paramLabel = "NAME",
      description = "The site of a series of electricity prices or carbon intensities.")
  @Nullable String site;

  @Option(
      names = "--service",
      paramLabel = "NAME",
      description = "The service of all the spans, gateway logs and tables of calls.")
  @Nullable String service;

  @Option(
      names = "--call-map",
      paramLabel = "FILE",
      description = "YAML that says which attribute of a call is its service, tenant or task.")
  @Nullable Path callMap;

  @Option(
      names = "--boundary",
      paramLabel = "NAME",
      description = "What the meter encloses: gpu, cpu, module, node_dc or wall.")
  @Nullable String boundary;

  @Option(
      names = "--meter",
      paramLabel = "NAME",
      description = "The meter of a log that names none.")
  @Nullable String meter;

  @Option(
      names = "--from",
      paramLabel = "FORMAT",
      completionCandidates = FormatNames.class,
      description = "One of ${COMPLETION-CANDIDATES} (default: detected).")
  @Nullable String format;

  @Option(
      names = "--columns",
      paramLabel = "NAME",
      split = ",",
      description = "The columns of a request table without a header; _ skips one.")
  List<String> columns = new ArrayList<>();

  @Option(
      names = "--power-columns",
      paramLabel = "NAME",
      split = ",",
      description = "The same for a power table.")
  List<String> powerColumns = new ArrayList<>();

  @Option(
      names = "--map",
      paramLabel = "FIELD=COLUMN",
      split = ",(?=[^,=]+=)",
      splitSynopsisLabel = ",",
      description =
          "Read a table's column as that field, such as sent_at=begin or power_kw=load; _ skips it.")
  List<String> mappings = new ArrayList<>();

  @Option(
      names = "--energy",
      paramLabel = "KIND",
      description =
          "What a log's energy column holds: counter (default), or per-row for the energy since the row before.")
  @Nullable String energy;

  @Option(
      names = "--decimal",
      paramLabel = "MARK",
      description = "point or comma, for a table whose 1,234 could be either.")
  @Nullable DecimalMark decimal;

  @Option(
      names = "--dates",
      paramLabel = "ORDER",
      description = "dmy, mdy, ymd or excel, for a table whose 03/04/26 could be several days.")
  @Nullable DateOrder dates;

  @Option(
      names = "--tokenizer",
      paramLabel = "FILE",
      description = "The model's tokenizer.json, for logs that hold text and no token counts.")
  @Nullable Path tokenizer;

  @Option(
      names = "--path-pattern",
      paramLabel = "PATTERN",
      description =
          "Take params and contract keys from each run's path, as with 'tp{tensor_parallel}/c{concurrency}.json'.")
  @Nullable String pathPattern;

  @Option(
      names = "--skip-first",
      paramLabel = "SECONDS",
      description = "Leave each run's first seconds out of its figures.")
  @Nullable String skipFirst;

  @Option(names = "--strict", description = "Store nothing if any line cannot be read.")
  boolean strict;

  @Option(
      names = "--replace",
      description =
          "Correct what is stored: a run of the same name, the readings of each log's hosts, boundary and time, and the fleet's rates, rules, services, tariffs, holds and assignments.")
  boolean replace;

  @Option(
      names = "--prune",
      description =
          "Like --replace, and withdraw the stored host rates, owner rules or services that this import lacks.")
  boolean prune;

  @Mixin PrometheusOptions prometheus;
  @Mixin ContractOptions contract;
  @Mixin WriteOptions writing;

  @Override
  public Integer call() throws IOException, InterruptedException {
    ImportOptions options =
        new ImportOptions(
            format,
            stripped(columns),
            stripped(powerColumns),
            contract.zone(),
            decimal,
            dates,
            tokenizer == null ? null : new Tokenizer(tokenizer),
            prometheus.unit,
            strict,
            ColumnMap.parse(mappings),
            energy == null ? null : EnergyColumn.named(energy),
            Fields.nameOf("--site", site),
            CallMapping.load(callMap).allIn(Fields.nameOf("--service", service)));
    Formats.requireKnown(options.map());
    try (StatusLine status = writing.common.status();
        Pipeline early = isLarge() ? writing.startEarly(status) : null;
        StagedImport staged = read(options, status)) {
      options.map().requireAllApplied();
      if (prune) {
        staged.pruneStored();
      } else if (replace) {
        staged.replaceStored();
      }
      writing.deliver(early, status, staged);
    }
    return 0;
  }

  /** A smaller input is read before anything starts, so that a refusal leaves no trace. */
  private boolean isLarge() {
    return paths.stream().mapToLong(path -> path.toFile().length()).sum() >= LARGE_BYTES;
  }

  private StagedImport read(ImportOptions options, StatusLine status) throws IOException {
    if (!prometheus.isAsked()) {
      return StagedImport.read(groups(options), options, status);
    }
    Path history = Files.createTempFile("prometheus-", ".json");
    try {
      power.add(history);
      List<ImportGroup> groups = groups(options);
      prometheus.fetch(history, options.zone(), status);
      return StagedImport.read(groups, options, status);
    } finally {
      Files.delete(history);
    }
  }

  private List<ImportGroup> groups(ImportOptions options) {
    ImportGroup group =
        new ImportGroup(
            paths,
            power,
            Fields.nameOf("--host", host),
            boundary == null ? null : Boundary.named(boundary),
            Fields.nameOf("--meter", meter),
            contract.settings().overlaidBy(new Settings(Fields.nameOf("--run", run), skipped())),
            pathPattern == null ? null : new PathPattern(pathPattern));
    if (manifest == null) {
      if (paths.isEmpty() && power.isEmpty()) {
        throw new BadInputException(
            "nothing to import; give a file or folder, --power FILE or --manifest FILE");
      }
      return List.of(group);
    }
    List<ImportGroup> groups = new ArrayList<>(Manifest.read(manifest, group, options));
    if (!paths.isEmpty()) {
      groups.add(group);
    }
    return groups;
  }

  private Contract skipped() {
    try {
      return skipFirst == null
          ? Contract.EMPTY
          : Settings.read(Map.of(ContractKey.SKIP_FIRST_S.label(), skipFirst), null).contract();
    } catch (BadInputException bad) {
      throw bad.at("--skip-first");
    }
  }

  private static List<String> stripped(List<String> names) {
    return names.stream().map(String::strip).toList();
  }

  static final class FormatNames implements Iterable<String> {
    @Override
    public Iterator<String> iterator() {
      return Formats.names().iterator();
    }
  }
}
