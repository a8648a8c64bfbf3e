package dev.joulebook.jobs.parquet;

import static org.assertj.core.api.Assertions.assertThat;

import dev.joulebook.model.event.Boundary;
import dev.joulebook.model.event.Event;
import dev.joulebook.model.event.EventWriter;
import dev.joulebook.model.event.PowerSample;
import dev.joulebook.model.event.Request;
import dev.joulebook.model.event.RequestGaps;
import dev.joulebook.model.event.Status;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.Set;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.apache.parquet.filter2.compat.FilterCompat;
import org.apache.parquet.filter2.predicate.FilterApi;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.io.LocalOutputFile;

class RecordFileTest {
  @Property(seed = "41", tries = 6)
  void requestsComeBackWholeAcrossPagesAndRowGroups(@ForAll long seed) throws IOException {
    Random random = new Random(seed);
    List<Request> written = new ArrayList<>();
    for (int i = 0; i < 3000; i++) {
      int gaps =
          i / 1100 == 1 || random.nextInt(3) == 0
              ? 0
              : random.nextInt(random.nextInt(400) == 0 ? 90_000 : 4);
      written.add(
          Request.builder("r" + i / 1100, "q" + i, 1L << 60, (1L << 60) + i)
              .tokens(null, random.nextBoolean() ? null : i)
              .chunkGapsUs(random.ints(gaps, 0, Integer.MAX_VALUE).toArray())
              .build());
    }
    assertComesBack(written, Request.class, Set.of("r0", "r1", "r2"));
  }

  @Property(seed = "44", tries = 40)
  void columnsMayBeConstantForAllOrMostOfARowGroup(@ForAll long seed) throws IOException {
    Random random = new Random(seed);
    int rows = 1 + random.nextInt(300);
    // The row at which each field takes its other value; often none.
    int[] turns = random.ints(6, 0, 3 * rows).toArray();
    List<Request> requests = new ArrayList<>();
    List<PowerSample> readings = new ArrayList<>();
    for (int i = 0; i < rows; i++) {
      requests.add(
          Request.builder(i == turns[0] ? "b" : "\u00e4", "q" + i, 1L << 60, (1L << 60) + 9)
              .tokens(i == turns[1] ? null : 7, i == turns[2] ? 0 : null)
              .passed(i == turns[3] ? null : seed % 2 == 0)
              .outcome(i == turns[4] ? Status.ERROR : Status.OK, "e".repeat(400) + (i == turns[5]))
              .build());
      readings.add(
          new PowerSample(
              "h",
              "m",
              Boundary.WALL,
              1L << 60,
              i == turns[0] ? Double.NaN : 5,
              i == turns[1] ? -0.0 : 0.0,
              null,
              0,
              i == turns[2] ? null : -3L,
              null));
    }
    assertComesBack(requests, Request.class, Set.of("b", "\u00e4"));
    assertComesBack(readings, PowerSample.class, Set.of("h"));
  }

  @Example
  void rowGroupsBetweenTwoKeysAreNotRead() throws IOException {
    Path file = Files.createTempFile("flat", ".parquet");
    Files.delete(file);
    try (RecordFileWriter writer =
        new RecordFileWriter(new LocalOutputFile(file), PowerSample.class, 1)) {
      for (int host = 100; host < 400; host++) {
        writer.write(new PowerSample("h" + host, "m", Boundary.WALL, 1L << 60, 5.0, null, null, 0));
      }
    }
    // Reading any row group but the first would now fail.
    byte[] bytes = Files.readAllBytes(file);
    try (ParquetFileReader reader =
        new OpenFiles(1).open(file.toString(), group -> true, FilterCompat.NOOP)) {
      assertThat(reader.getRowGroups()).hasSize(5);
      reader.getRowGroups().stream()
          .skip(1)
          .forEach(
              group ->
                  Arrays.fill(
                      bytes,
                      (int) group.getStartingPos(),
                      (int) (group.getStartingPos() + group.getCompressedSize()),
                      (byte) -1));
    }
    Files.write(file, bytes);
    List<String> hosts = new ArrayList<>();
    new RecordFileReader<>(PowerSample.class, Set.of(), new OpenFiles(1))
        .read(
            List.of(file.toString()),
            Set.of("h100", "h163", "run:r"),
            null,
            sample -> hosts.add(sample.host()));
    Files.delete(file);
    assertThat(hosts).containsExactly("h100", "h163");
  }

  @Example
  void onlyRowGroupsWithoutAnyGapAreSkipped() throws IOException {
    Path file = Files.createTempDirectory("flat").resolve("part.parquet");
    long sentAt = 1L << 60;
    try (RecordFileWriter writer =
        new RecordFileWriter(new LocalOutputFile(file), Request.class, 1 << 20)) {
      for (int i = 0; i < 3300; i++) {
        // The second run has gaps only in its middle, and the third from its start.
        writer.write(
            Request.builder("r" + i / 1100, "q" + i, sentAt, sentAt + i)
                .chunkGapsUs(i == 1500 || i == 2200 ? new int[] {i} : null)
                .build());
      }
    }
    List<String> files = List.of(file.toString());
    RecordFileReader<RequestGaps> reader =
        new RecordFileReader<>(RequestGaps.class, Set.of(), new OpenFiles(1));
    List<RequestGaps> read = new ArrayList<>();
    reader.readWith("chunk_gaps_us", files, Set.of("r0", "r1", "r2"), read::add);
    long bound =
        reader.upperBound(
            "ended_at", files, FilterApi.lt(FilterApi.longColumn("ended_at"), sentAt + 1200));
    Files.delete(file);
    Files.delete(file.getParent());

    assertThat(read).extracting(RequestGaps::run).containsOnly("r1", "r2");
    assertThat(read)
        .filteredOn(row -> row.chunkGapsUs() != null)
        .extracting(RequestGaps::id)
        .containsExactly("q1500", "q2200");
    assertThat(bound).isEqualTo(sentAt + 2199);
  }

  private static <T extends Record & Event> void assertComesBack(
      List<T> written, Class<T> row, Set<String> keys) throws IOException {
    Path file = Files.createTempDirectory("flat").resolve("part.parquet");
    try (RecordFileWriter writer = new RecordFileWriter(new LocalOutputFile(file), row, 400_000)) {
      for (T each : written) {
        writer.write(each);
      }
    }
    List<String> streamed = lines(file, row, keys, new OpenFiles(1));
    List<String> kept = lines(file, row, keys, new OpenFiles(100));
    Files.delete(file);
    Files.delete(file.getParent());
    List<String> expected = written.stream().map(EventWriter::line).toList();
    assertThat(streamed).isEqualTo(expected);
    // A row group that is kept comes back key by key.
    assertThat(kept.stream().sorted().toList()).isEqualTo(expected.stream().sorted().toList());
  }

  private static <T extends Record & Event> List<String> lines(
      Path file, Class<T> row, Set<String> keys, OpenFiles opened) {
    List<String> lines = new ArrayList<>();
    new RecordFileReader<>(row, Set.of(), opened)
        .read(List.of(file.toString()), keys, null, each -> lines.add(EventWriter.line(each)));
    return lines;
  }
}
