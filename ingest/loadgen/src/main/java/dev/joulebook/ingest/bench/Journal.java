package dev.joulebook.ingest.bench;

import dev.joulebook.files.LockFile;
import dev.joulebook.ingest.importing.StagedImport;
import dev.joulebook.ingest.text.InputFile;
import dev.joulebook.model.event.Event;
import dev.joulebook.model.event.EventReader;
import dev.joulebook.model.event.EventWriter;
import java.io.ByteArrayOutputStream;
import java.io.Closeable;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.UUID;

/**
 * The events of an experiment, in a file that outlives a crash. They wait there so that the
 * pipeline's work does not disturb the measurement. Any thread may add to it.
 */
public final class Journal implements Closeable {
  private static final String SUFFIX = ".jsonl";

  private final Path file;
  private final LockFile claim;
  private final OutputStream out;
  private final ByteArrayOutputStream waiting = new ByteArrayOutputStream();

  private Journal(Path file, LockFile claim) throws IOException {
    this.file = file;
    this.claim = claim;
    // Not a channel, which an interruption would close.
    out = new FileOutputStream(file.toFile(), true);
  }

  public static Journal create(Path folder) throws IOException {
    Path file = Files.createDirectories(folder).resolve(UUID.randomUUID() + SUFFIX);
    return new Journal(file, LockFile.tryTake(lock(file)).orElseThrow());
  }

  /** The journals in a folder whose experiments are no longer running. */
  public static List<Journal> abandoned(Path folder) throws IOException {
    List<Journal> found = new ArrayList<>();
    if (Files.isDirectory(folder)) {
      try (DirectoryStream<Path> files = Files.newDirectoryStream(folder, "*" + SUFFIX)) {
        for (Path file : files) {
          Optional<LockFile> claim = LockFile.tryTake(lock(file));
          if (claim.isPresent()) {
            found.add(new Journal(file, claim.get()));
          }
        }
      }
    }
    return found;
  }

  public Path file() {
    return file;
  }

  synchronized void add(Event event) {
    EventWriter.append(event, waiting);
  }

  synchronized void flush() throws IOException {
    waiting.writeTo(out);
    waiting.reset();
  }

  /** The events as they are, with no end implied: a run that was cut short stays incomplete. */
  public StagedImport stage() throws IOException {
    flush();
    return StagedImport.verbatim(
        events ->
            new InputFile(file)
                .eachLine(
                    line -> {
                      // A crash may have cut the last line.
                      if (line.ended()) {
                        events.accept(EventReader.read(line.text()));
                      }
                    }));
  }

  /** For when the warehouse has it all. */
  public void discard() throws IOException {
    Files.deleteIfExists(file);
    Files.deleteIfExists(lock(file));
  }

  @Override
  public void close() throws IOException {
    try (claim;
        out) {
      flush();
    }
  }

  private static Path lock(Path file) {
    return file.resolveSibling(file.getFileName() + ".lock");
  }
}
