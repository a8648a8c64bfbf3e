package dev.joulebook.jobs.parquet;

import static org.assertj.core.api.Assertions.assertThat;

import dev.joulebook.model.event.EventWriter;
import dev.joulebook.model.event.Request;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.apache.parquet.column.ParquetProperties;
import org.apache.parquet.io.LocalOutputFile;

class FlatFileWriterTest {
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
    Path file = Files.createTempDirectory("flat").resolve("part.parquet");
    try (FlatFileWriter writer =
        new FlatFileWriter(
            new LocalOutputFile(file),
            Request.class,
            ParquetProperties.builder()
                .withWriterVersion(ParquetProperties.WriterVersion.PARQUET_2_0)
                .build(),
            400_000)) {
      for (Request request : written) {
        writer.write(request);
      }
    }
    List<Request> read = new ArrayList<>();
    new RecordFileReader<>(Request.class, Set.of(), new OpenFiles())
        .read(List.of(file.toString()), new TreeSet<>(Set.of("r0", "r1", "r2")), null, read::add);
    Files.delete(file);
    Files.delete(file.getParent());
    assertThat(read.stream().map(EventWriter::line).toList())
        .isEqualTo(written.stream().map(EventWriter::line).toList());
  }
}
