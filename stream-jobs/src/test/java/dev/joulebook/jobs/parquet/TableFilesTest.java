package dev.joulebook.jobs.parquet;

import static org.assertj.core.api.Assertions.assertThat;

import dev.joulebook.model.event.Request;
import dev.joulebook.storage.StorageFolder;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TableFilesTest {
  @Test
  void aThousandRowGroupsEndAFileAndNoRowIsLostAtTheSeam(@TempDir Path folder) throws IOException {
    int runs = 1010;
    int requestsOfARun = 1024;
    List<String> keys;
    try (TableFiles files =
        new TableFiles(new StorageFolder(folder.toString(), "s").storage(), "s")) {
      for (int run = 0; run < runs; run++) {
        Request request = Request.builder("r" + run, "q", 1L << 60, 1L << 60).build();
        for (int i = 0; i < requestsOfARun; i++) {
          files.write("requests", request);
        }
      }
      keys = files.store();
    }
    assertThat(keys).hasSize(2);
    List<String> read = new ArrayList<>();
    new RecordFileReader<>(Request.class, Set.of(), new OpenFiles(folder, 1))
        .read(
            keys,
            IntStream.range(990, runs).mapToObj(run -> "r" + run).collect(Collectors.toSet()),
            null,
            request -> read.add(request.run()));
    assertThat(read).hasSize((runs - 990) * requestsOfARun);
  }
}
