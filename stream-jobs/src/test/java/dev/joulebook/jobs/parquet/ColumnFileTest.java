package dev.joulebook.jobs.parquet;

import static org.assertj.core.api.Assertions.assertThat;

import dev.joulebook.model.event.Call;
import dev.joulebook.model.event.EventColumns;
import dev.joulebook.model.event.Request;
import dev.joulebook.model.event.Status;
import dev.joulebook.model.table.RewriteOrder;
import dev.joulebook.model.table.Table;
import dev.joulebook.storage.Storage;
import dev.joulebook.storage.StorageFolder;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.parquet.column.page.PageReadStore;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.simple.convert.GroupRecordConverter;
import org.apache.parquet.filter2.compat.FilterCompat;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.io.ColumnIOFactory;
import org.apache.parquet.io.RecordReader;
import org.apache.parquet.schema.MessageType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Requests and calls, whose pages Joulebook puts together itself. */
class ColumnFileTest {
  private static final long NOW = 1L << 60;

  @TempDir Path folder;

  private static List<Call> calls(int count) {
    Random random = new Random(45);
    return IntStream.range(0, count)
        .mapToObj(
            i ->
                Call.builder("s" + i % 3, "c" + i, NOW + i, NOW + i + random.nextInt(999))
                    // Too many for a dictionary in the first row group, and few in the next.
                    .tenant(i % 9 == 0 ? null : "t" + i % (i < 20_000 ? 9000 : 7))
                    .tokens(random.nextBoolean() ? null : i, 5)
                    .set("weight", i % 1000 == 7 ? 2.5 : 1.0)
                    .set("passed", i % 5 == 0 ? null : i % 2 == 0)
                    .outcome(
                        List.of(Status.values()).get(i % 4), i % 4 == 1 ? "\u00fcberlastet" : null)
                    .build())
        .toList();
  }

  @Test
  void stretchesOfCallsComeBackInAnyOrderOfReading() throws IOException {
    List<Call> calls = calls(70_000);
    Path file = folder.resolve("calls.parquet");
    ParquetFiles.write(file, calls);
    RecordFileReader<Call> reader = new RecordFileReader<>(Call.class, Set.of(), new OpenFiles(9));
    for (int from : List.of(0, 19_000, 15_000, 38_000, 50_000, 49_999)) {
      BitSet positions = new BitSet();
      positions.set(from, from + 20_000);
      positions.clear(from + 3);
      List<Call> read = new ArrayList<>();
      reader.read(file.toString(), positions, (call, position) -> read.add(call));
      assertThat(read).isEqualTo(positions.stream().mapToObj(calls::get).toList());
    }
  }

  @Test
  void aStandInTakesThePlaceOfAColumnThatIsNotRead() throws IOException {
    Path file = folder.resolve("calls.parquet");
    ParquetFiles.write(file, calls(3));
    List<String> read = new ArrayList<>();
    new RecordFileReader<>(Call.class, Map.of("id", "?", "fingerprint", 7L), new OpenFiles(1))
        .read(
            file.toString(),
            BitSet.valueOf(new long[] {0b110}),
            (call, position) -> read.add(call.service() + call.id() + call.fingerprint()));
    assertThat(read).containsExactly("s1?7", "s2?7");
  }

  @Test
  void parquetsOwnReaderAgreesOnEveryKindOfPage() throws IOException {
    Path file = folder.resolve("requests.parquet");
    List<Request> requests =
        IntStream.range(0, 300)
            .mapToObj(
                i ->
                    Request.builder("r", "q" + i, NOW, NOW + i)
                        .workloadClass(i % 3 == 0 ? null : "k" + i % 5)
                        .tokens(7, i % 4 == 0 ? null : i)
                        .passed(true)
                        .chunkGapsUs(IntStream.range(0, i % 7 == 1 ? 2000 : i % 3).toArray())
                        .build())
            .toList();
    ParquetFiles.write(file, requests);
    try (ParquetFileReader reader =
            new OpenFiles(1).open(file.toString(), group -> true, FilterCompat.NOOP);
        PageReadStore pages = reader.readNextRowGroup()) {
      MessageType schema = reader.getFileMetaData().getSchema();
      RecordReader<Group> rows =
          new ColumnIOFactory()
              .getColumnIO(schema)
              .getRecordReader(pages, new GroupRecordConverter(schema));
      for (Request request : requests) {
        Group row = rows.read();
        assertThat(
                List.of(
                    "run",
                    "id",
                    "task",
                    "class",
                    "ended_at",
                    "input_tokens",
                    "output_tokens",
                    "passed"))
            .map(
                name ->
                    row.getFieldRepetitionCount(name) == 0
                        ? "null"
                        : row.getValueToString(schema.getFieldIndex(name), 0))
            .containsExactly(
                "r",
                request.id(),
                "null",
                String.valueOf(request.workloadClass()),
                Long.toString(request.endedAt()),
                "7",
                String.valueOf(request.outputTokens()),
                "true");
        assertThat(gaps(row)).isEqualTo(request.chunkGapsUs());
      }
    }
  }

  @Test
  void requestsWithAndWithoutGapsComeBackFromAMergedFile() throws IOException {
    List<Request> requests =
        IntStream.range(0, 300)
            .mapToObj(
                i ->
                    Request.builder("r", "q" + i, NOW + i, NOW + i)
                        .chunkGapsUs(IntStream.range(i, i + i % 3 * 400).toArray())
                        .build())
            .toList();
    ParquetFiles.write(folder.resolve("old"), requests);
    List<RewriteOrder.Input> inputs = List.of(new RewriteOrder.Input("old", new BitSet()));
    OpenFiles opened = new OpenFiles(folder, 1);
    FileMerger.merge(
        new RewriteOrder(Table.REQUESTS, inputs, null, null),
        opened,
        folder.resolve("new"),
        1 << 20);
    List<Request> read = new ArrayList<>();
    new RecordFileReader<>(Request.class, Set.of(), opened)
        .read(List.of("new"), Set.of("r"), null, read::add);
    assertThat(read)
        .usingRecursiveFieldByFieldElementComparator()
        .containsExactlyElementsOf(requests);
  }

  private static int[] gaps(Group row) {
    if (row.getFieldRepetitionCount("chunk_gaps_us") == 0) {
      return null;
    }
    Group list = row.getGroup("chunk_gaps_us", 0);
    return IntStream.range(0, list.getFieldRepetitionCount(0))
        .map(i -> list.getGroup(0, i).getInteger(0, 0))
        .toArray();
  }

  @Test
  void rowsOfManyOpenFilesAreNotAllHeldUntilTheEnd() throws IOException {
    EventColumns columns = new EventColumns(Call.class);
    calls(2000).forEach(columns::add);
    Storage storage = new StorageFolder(folder.toString(), "job").storage();
    List<String> keys;
    try (TableFiles files = new TableFiles(storage, "job")) {
      for (int i = 0; i < 200; i++) {
        files.write("calls/" + i % 40, columns.all());
      }
      keys = files.store();
    }
    assertThat(keys).hasSize(40);
    try (ParquetFileReader reader =
        new OpenFiles(folder, 1).open(keys.get(0), group -> true, FilterCompat.NOOP)) {
      assertThat(reader.getRecordCount()).isEqualTo(10_000);
      assertThat(reader.getRowGroups()).hasSizeGreaterThan(1);
    }
  }
}
