package dev.joulebook.ingest.importing;

import dev.joulebook.model.event.Boundary;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Paths and the power logs that go with them: a command line, or one row of a manifest.
 *
 * @param host the host of the power readings, whatever their files say
 * @param boundary the boundary of readings that name none
 * @param meter the meter of readings that name none
 * @param pattern takes settings from the paths of the runs' files
 */
public record ImportGroup(
    List<Path> paths,
    List<Path> power,
    @Nullable String host,
    @Nullable Boundary boundary,
    @Nullable String meter,
    Settings settings,
    @Nullable PathPattern pattern) {
  public ImportGroup(
      List<Path> paths,
      List<Path> power,
      @Nullable String host,
      @Nullable Boundary boundary,
      @Nullable String meter,
      Settings settings) {
    this(paths, power, host, boundary, meter, settings, null);
  }
}
