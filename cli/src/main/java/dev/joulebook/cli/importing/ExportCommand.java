package dev.joulebook.cli.importing;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.joulebook.cli.options.CommonOptions;
import dev.joulebook.cli.options.IcebergOptions;
import dev.joulebook.model.BadInputException;
import dev.joulebook.model.Words;
import dev.joulebook.warehouse.Database;
import dev.joulebook.warehouse.archive.RunExport;
import dev.joulebook.warehouse.iceberg.IcebergExport;
import dev.joulebook.warehouse.iceberg.IcebergTarget;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintWriter;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.zip.GZIPOutputStream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "export",
    description =
        "Write a run's events, which import again to the same result; or the views, as Iceberg tables.")
public final class ExportCommand implements Callable<Integer> {
  @Parameters(paramLabel = "RUN", arity = "0..*")
  List<String> runs = new ArrayList<>();

  @Option(
      names = "--out",
      paramLabel = "FILE",
      description = "Write to this file, gzipped if it ends in .gz (default: standard output).")
  @Nullable Path file;

  @Mixin IcebergOptions iceberg;
  @Mixin CommonOptions common;

  @Override
  public Integer call() throws IOException {
    Optional<IcebergTarget> tables = iceberg.target();
    if (tables.isPresent()) {
      if (!runs.isEmpty() || file != null) {
        throw new BadInputException("--iceberg exports every run; leave out RUN and --out");
      }
      exportViews(tables.get());
      return 0;
    }
    if (runs.isEmpty()) {
      throw new BadInputException("name a RUN to export, or give --iceberg LOCATION");
    }
    try (Database database = common.database()) {
      List<RunExport> exports =
          runs.stream().distinct().map(run -> new RunExport(database, run)).toList();
      if (file == null) {
        write(exports, common.out());
      } else {
        try (PrintWriter out = open(file)) {
          write(exports, out);
        }
      }
    }
    return 0;
  }

  /** Prints each table that changed as soon as it is committed. */
  private void exportViews(IcebergTarget target) throws IOException {
    if (common.server().isPresent()) {
      throw new BadInputException(
          "export --iceberg needs the warehouse itself; give --warehouse, or start the server with serve --iceberg");
    }
    common.requireWarehouse();
    PrintWriter out = common.out();
    List<IcebergExport.Change> changes = new ArrayList<>();
    new IcebergExport(common.warehouse(), target, Map.of())
        .run(
            Instant.now(),
            change -> {
              changes.add(change);
              out.println(change.describe());
              out.flush();
            });
    out.printf(
        "The Iceberg tables in %s are current; %s changed.%n",
        Words.safe(target.toString()), changes.isEmpty() ? "none" : changes.size());
  }

  private static void write(List<RunExport> exports, PrintWriter out) throws IOException {
    exports.forEach(export -> export.eachLine(line -> out.append(line).append('\n')));
    // An export that is cut off would import as a shorter power log.
    if (out.checkError()) {
      throw new IOException("the export could not be written whole; check the space on its disk");
    }
  }

  private static PrintWriter open(Path file) throws IOException {
    OutputStream bytes;
    try {
      bytes = Files.newOutputStream(file);
    } catch (FileSystemException unwritable) {
      throw new BadInputException("--out " + file + " cannot be written; check its folder");
    }
    return new PrintWriter(
        file.toString().endsWith(".gz") ? new GZIPOutputStream(bytes) : bytes, false, UTF_8);
  }
}
