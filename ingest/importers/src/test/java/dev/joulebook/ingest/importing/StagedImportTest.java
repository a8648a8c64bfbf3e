package dev.joulebook.ingest.importing;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import dev.joulebook.model.contract.ContractKey;
import dev.joulebook.model.event.Boundary;
import dev.joulebook.model.event.PowerSample;
import dev.joulebook.model.event.ProducerFlag;
import dev.joulebook.model.event.RunEnd;
import dev.joulebook.model.event.Verdict;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class StagedImportTest {
  private Imports imports;

  @BeforeEach
  void open(@TempDir Path folder) {
    imports = new Imports(folder);
  }

  private static String requests(String run, int from, int to) {
    return IntStream.range(from, to)
        .mapToObj(
            i ->
                "{'type':'request','run':'%s','id':%d,'sent_at':%d,'ended_at':%d}\n"
                    .formatted(run, i, 1772445600 + i, 1772445601 + i))
        .collect(joining());
  }

  private Path log(String name, int from, int to, int watts) {
    return imports.write(
        name,
        IntStream.range(from, to)
            .mapToObj(t -> (1772445600 + t) + "," + watts)
            .collect(joining("\n", "sampled_at,watts\n", "\n")));
  }

  @Test
  void theEndOfAllFilesEndsTheRunAndIsPublishedBeforeItsRequests() {
    imports.write("parts/a.jsonl", requests("r", 0, 6));
    imports.write("parts/b.jsonl", requests("r", 4, 10));
    imports.write("parts/README", "Nothing to import.");
    imports.load(imports.folder.resolve("parts"));
    assertThat(imports.events.get(0)).isEqualTo(new RunEnd("r", 10, 0));
    assertThat(imports.notes)
        .anyMatch(note -> note.matches("skipped .*README: not a known format.*"));
  }

  @Test
  void otherRequestsUnderATakenNameAreRefused() {
    imports.load(imports.write("a.jsonl", requests("r", 0, 5)));
    assertThatThrownBy(() -> imports.load(imports.write("more.jsonl", requests("r", 5, 9))))
        .hasMessageContaining("--run");
    assertThatThrownBy(
            () ->
                imports.load(
                    imports.write("other.jsonl", requests("r", 0, 5).replace("17724", "17725"))))
        .hasMessageContaining("--run");
    assertThat(imports.load(imports.folder.resolve("more.jsonl"), "run=second").names())
        .containsExactly("r", "second");
  }

  @Test
  void aMendedFileMayGrowItsRun() {
    imports.load(
        imports.write("a.jsonl", requests("r", 0, 5) + "{'type':'request','run':'r','id\n"));
    imports.load(imports.write("a.jsonl", requests("r", 0, 6)));
    assertThat(RunEnd.among(imports.events)).contains(new RunEnd("r", 6, 1));
  }

  @Test
  void onlyTheRunOfABadLineIsFlagged() {
    imports.load(
        imports.write(
            "a.jsonl",
            requests("clean", 0, 2)
                + requests("hurt", 0, 2)
                + "{'type':'request','run':'hurt'}\n"));
    assertThat(imports.all(ProducerFlag.class))
        .extracting(ProducerFlag::run, ProducerFlag::code)
        .containsExactly(tuple("hurt", "REJECTED_ROWS"));
  }

  @Test
  void strictAndABadContractRefuseTheFile() {
    assertThatThrownBy(
            () ->
                imports.load(
                    imports.write(
                        "a.jsonl",
                        requests("r", 0, 2) + "{'type':'run','run':'r','slo_tft_ms':5}\n")))
        .hasMessageContainingAll("a.jsonl:3", "slo_ttft_ms");
    imports.options = new ImportOptions(null, List.of(), List.of(), null, null, true);
    assertThatThrownBy(() -> imports.load(imports.write("b.jsonl", requests("r", 0, 2) + "oops\n")))
        .hasMessageContaining("b.jsonl:3");
  }

  @Test
  void aDefaultNameComesFromContentAlone() {
    String table = "sent_at,ended_at\n1772445600,1772445601\n";
    imports
        .load(imports.write("one.csv", table))
        .load(imports.write("copy.csv", table.replace("\n", "\r\n")));
    assertThat(imports.names()).hasSize(1);
    assertThat(imports.history(imports.names().first()).conflicts()).isEmpty();
  }

  @Test
  void settingsOverrideTheFileAndARepeatNeverUndoesALaterValue() {
    Path file =
        imports.write("a.jsonl", "{'type':'run','run':'r','model':'file'}\n" + requests("r", 0, 2));
    imports.load(file, "model=first").load(file);
    assertThat(imports.onlyContract().text(ContractKey.MODEL)).isEqualTo("first");
    imports.load(file, "model=second").load(file, "model=first");
    assertThat(imports.onlyContract().text(ContractKey.MODEL)).isEqualTo("second");
    assertThat(imports.notes).anyMatch(note -> note.contains("use amend"));
    assertThat(imports.history("r").conflicts()).isEmpty();
  }

  @Test
  void contractFilesKeepTextAsTypedAndFoldersPassTheirsDown() {
    imports.write("sweep/joulebook.yaml", "engine: 0.10\nteam: NO\nprices:\n  kwh_price: 0.3\n");
    imports.write("sweep/inner/joulebook.yaml", "team: search\nhosts: [a, b]\n");
    imports.write("sweep/inner/a.jsonl", requests("r", 0, 2));
    assertThat(
            imports.load(imports.folder.resolve("sweep"), "kwh_price=0.4").onlyContract().byLabel())
        .containsEntry("engine", "0.10")
        .containsEntry("team", "search")
        .containsEntry("hosts", List.of("a", "b"))
        .containsEntry("kwh_price", 0.4);
  }

  @Test
  void aManifestTiesEachLogToItsOwnRun() {
    imports.write("a.csv", "sent_at,ended_at\n1772445600,1772445605\n");
    imports.write("b.csv", "sent_at,ended_at\n1772445600,1772445606\n");
    log("pa.csv", 0, 1, 300);
    log("pb.csv", 0, 1, 400);
    Path manifest =
        imports.write(
            "runs.csv", "path;power;run;kwh_price\na.csv;pa.csv;a;0,3\nb.csv;pb.csv;b;\n");
    ImportGroup common =
        new ImportGroup(
            List.of(),
            List.of(),
            null,
            Boundary.GPU,
            null,
            Settings.parse(List.of("kwh_price=1"), null));
    imports.load(Manifest.read(manifest, common, imports.options).toArray(ImportGroup[]::new));
    assertThat(imports.all(PowerSample.class))
        .extracting(PowerSample::host, PowerSample::watts)
        .containsExactly(tuple("run:a", 300.0), tuple("run:b", 400.0));
    assertThat(
            Stream.of("a", "b")
                .map(run -> imports.history(run).current().number(ContractKey.KWH_PRICE)))
        .containsExactly(0.3, 1.0);
  }

  @Test
  void runsThatOverlapOnOneLogAreFlagged() {
    Path runs =
        imports.write(
            "a.jsonl", requests("a", 0, 5) + requests("b", 4, 9) + requests("later", 9, 12));
    imports.load(
        new ImportGroup(
            List.of(runs),
            List.of(log("p.csv", 0, 20, 5)),
            null,
            Boundary.WALL,
            null,
            Settings.NONE));
    assertThat(imports.all(ProducerFlag.class))
        .extracting(ProducerFlag::run, ProducerFlag::code)
        .containsExactly(tuple("a", "SHARED_METER"), tuple("b", "SHARED_METER"));
  }

  @Test
  void logsWithoutAMeterAreNeitherMixedNorDoubled() {
    imports.power("h", log("monday.csv", 0, 10, 5)).power("h", log("longer.csv", 5, 20, 5));
    assertThat(imports.all(PowerSample.class)).extracting(PowerSample::meter).containsOnly("wall");
    assertThatThrownBy(() -> imports.power("h", log("other.csv", 0, 10, 7)))
        .hasMessageContaining("--meter");
    imports.events.clear();
    imports
        .power("h", log("left.csv", 0, 10, 5), log("right.csv", 0, 10, 7))
        .power("h", log("copy.csv", 0, 10, 7));
    assertThat(imports.all(PowerSample.class))
        .extracting(PowerSample::meter, PowerSample::watts)
        .containsOnly(tuple("left", 5.0), tuple("right", 7.0));
  }

  @Test
  void powerAloneNeedsAHostOrARun() {
    assertThatThrownBy(() -> imports.power(null, log("p.csv", 0, 2, 5)))
        .hasMessageContainingAll("--host", "--run");
  }

  @Test
  void verdictsComeFromATable() {
    assertThat(
            imports
                .load(imports.write("graded.csv", "task,passed\n7,FALSE\n"), "run=r")
                .all(Verdict.class))
        .containsExactly(new Verdict("r", "7", false, 0));
  }

  @Test
  void aStartThatCannotBeSkippedIsRefused() {
    Path load =
        imports.write("load.csv", "sent_at,ended_at,output_tokens\n1772445600,1772445610,5\n");
    Path totals = imports.write("points.csv", "duration_s,attempts,output_tokens\n100,5,50\n");

    assertThatThrownBy(() -> imports.load(load, "skip_first_s=10"))
        .hasMessageContaining("lasts 10 s");
    assertThatThrownBy(() -> imports.load(totals, "skip_first_s=10"))
        .hasMessageContaining("no time for each request");
    assertThat(
            imports.load(load, "skip_first_s=2 s").onlyContract().number(ContractKey.SKIP_FIRST_S))
        .isEqualTo(2);
  }
}
