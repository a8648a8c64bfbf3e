package dev.joulebook.ingest.importing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.joulebook.ingest.Fixtures;
import dev.joulebook.model.Times;
import dev.joulebook.model.event.Hold;
import dev.joulebook.model.event.Reject;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SlurmTest {
  private static final String HEADER =
      "JobIDRaw|User|Account|State|Start|End|Elapsed|NodeList|AllocTRES\n";

  static final String TABLE =
      HEADER
          + """
          11|ann|vision|COMPLETED|2026-03-02T10:00:00|2026-03-02T12:00:00|02:00:00|g[08-09]|cpu=8,gres/gpu:a100=8,gres/gpu=8,gres/gpumem=80G,node=2
          11.batch||vision|COMPLETED|2026-03-02T10:00:00|2026-03-02T12:00:00|02:00:00|g08|cpu=4,gres/gpu=4,node=1
          12|bob|speech|REQUEUED|2026-03-02T10:00:00|2026-03-02T10:30:00|30:00|g10|gres/gpu:a100=1,gres/gpu:v100=2,node=1
          12|bob|speech|RUNNING|2026-03-02T11:00:00|Unknown|1-01:00:00|g10|gres/gpu=3,node=1
          13|bob|speech|PENDING|Unknown|Unknown|00:00:00|None assigned|
          14|bob|speech|CANCELLED by 7|None|2026-03-02T10:00:00|00:00:00|None assigned|
          15|ann|vision|FAILED|2026-03-02T10:00:00|2026-03-02T11:00:00|01:00:00|c1|cpu=4,node=1
          """;

  static final String JSON =
      """
      {'jobs': [
        {'job_id': 21, 'account': 'vision', 'user': 'ann', 'nodes': 'g[1-2]', 'state': {'current': 'FAILED'},
         'time': {'start': 1772445600, 'end': 1772449200, 'elapsed': 3600}, 'steps': [{'nodes': {'range': 'g1'}}],
         'tres': {'allocated': [{'type': 'node', 'name': null, 'count': 2}, {'type': 'gres', 'name': 'gpu', 'count': 3}]}},
        {'job_id': 22, 'account': 'speech', 'nodes': 'g3', 'state': {'current': ['RUNNING']},
         'time': {'start': {'set': true, 'number': 1772445600}, 'end': {'set': false, 'number': 0}, 'elapsed': 1800},
         'tres': {'allocated': [{'type': 'gres', 'name': 'gpu', 'count': 2}, {'type': 'gres', 'name': 'gpu:1g.6gb', 'count': 2}]}},
        {'job_id': 23, 'account': 'speech', 'nodes': 'None assigned', 'state': {'current': ['PENDING']},
         'time': {'start': 0, 'end': 0}, 'tres': {'allocated': []}}
      ], 'meta': {}, 'errors': []}
      """;

  private Imports imports;

  @BeforeEach
  void open(@TempDir Path folder) {
    imports = new Imports(folder).in("Europe/Berlin");
  }

  private static String job(String start, String end, String elapsed, String nodes) {
    return "1|u|a|COMPLETED|%s|%s|%s|%s|gres/gpu=12\n".formatted(start, end, elapsed, nodes);
  }

  private static String onNodes(String nodes) {
    return job("2026-03-02T10:00:00", "2026-03-02T11:00:00", "", nodes);
  }

  private List<String> holds() {
    return imports.all(Hold.class).stream()
        .map(
            each ->
                "%s %s %s %s %s %d min"
                    .formatted(
                        each.holder(),
                        each.account(),
                        each.host(),
                        each.accelerators(),
                        Times.instant(each.validFrom()),
                        (each.validTo() - each.validFrom()) / Times.SECOND / 60))
        .toList();
  }

  @Test
  void aTableGivesAHoldForEachNodeOfEachRunOfAJob() {
    imports.load("jobs.txt", TABLE);
    assertThat(holds())
        .containsExactly(
            "11 vision g08 4.0 2026-03-02T09:00:00Z 120 min",
            "11 vision g09 4.0 2026-03-02T09:00:00Z 120 min",
            "12 speech g10 3.0 2026-03-02T09:00:00Z 30 min",
            "12 speech g10 3.0 2026-03-02T10:00:00Z 1500 min");
    assertThat(imports.events).hasSize(4).asString().doesNotContain("ann", "bob");
    assertThat(imports.notes)
        .asString()
        .contains("1 job without a GPU", "2 jobs that had not run", "1 job had not ended");
  }

  @Test
  void jsonOfOldAndNewReleasesIsRead() {
    imports.load("jobs.json", JSON);
    assertThat(holds())
        .containsExactly(
            "21 vision g1 1.5 2026-03-02T10:00:00Z 60 min",
            "21 vision g2 1.5 2026-03-02T10:00:00Z 60 min",
            "22 speech g3 0.5 2026-03-02T10:00:00Z 30 min");
  }

  @Test
  void aBadJobInJsonIsRejectedWithItsLine() {
    imports.load("jobs.json", JSON.replace("'g3'", "'g[3'"));
    assertThat(imports.all(Reject.class)).extracting(Reject::line).containsExactly(5L);
    assertThat(holds()).hasSize(2);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      a1,n[098-100,7]-ib | a1 n098-ib n099-ib n100-ib n7-ib
      r[1-2]n[9-10]      | r1n9 r1n10 r2n9 r2n10
      """)
  void nodeListsKeepTheirPadding(String list, String nodes) {
    assertThat(imports.load("jobs", HEADER + onNodes(list)).all(Hold.class))
        .extracting(Hold::host)
        .containsExactly(nodes.split(" "));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "n[1-999999999]",
        "a[1-999]b[1-999]c[1-999]",
        "n[3-1]",
        "n[1-2",
        "n1,",
        "gpu[01-0+"
      })
  void aBadNodeListRejectsOnlyItsJob(String list) {
    imports.load("jobs", HEADER + onNodes(list) + onNodes("good"));
    assertThat(imports.all(Reject.class)).singleElement().asString().contains("node list");
    assertThat(imports.all(Hold.class)).extracting(Hold::host).containsExactly("good");
  }

  @Test
  void theLengthOfAJobTellsWhichPassOfTheRepeatedHourItMeans() {
    imports.load(
        "jobs",
        HEADER
            + job("2026-10-25T02:30:00", "2026-10-25T04:00:00", "01:30:00", "late")
            + job("2026-10-25T02:40:00", "2026-10-25T02:10:00", "30:00", "across")
            + job("2026-10-25T02:10:00", "2026-10-25T02:40:00", "30:00", "either"));
    assertThat(holds())
        .containsExactly(
            "1 a late 12.0 2026-10-25T01:30:00Z 90 min",
            "1 a across 12.0 2026-10-25T00:40:00Z 30 min");
    assertThat(imports.all(Reject.class)).singleElement().asString().contains("TZ=UTC");
  }

  @Test
  void aRunningJobGrowsWithEachExportAndShrinksOnlyWhenReplaced() {
    String earlier = TABLE.replace("1-01:00:00", "10:00");
    imports.load("a", earlier).load("b", TABLE).load("b", TABLE).load("a", earlier);
    assertThat(imports.all(Hold.class)).hasSize(5).allMatch(hold -> hold.version() == 0);
    assertThat(imports.notes).asString().contains("no effect from 1 hold");
    assertThatThrownBy(() -> imports.load("c", TABLE.replace("vision", "robots")))
        .hasMessageContaining("--replace");

    imports.replace = true;
    imports.load("a", earlier).load("a", earlier);
    assertThat(holds()).hasSize(6).endsWith("12 speech g10 3.0 2026-03-02T10:00:00Z 10 min");
    assertThat(imports.all(Hold.class).get(5).version()).isEqualTo(1);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "JobID|Start|End|State\n1|2026-03-02T10:00:00|2026-03-02T11:00:00|COMPLETED\n",
        "Start|End|NodeList\n2026-03-02T10:00:00|2026-03-02T11:00:00|n1\n",
        "JobID   Start  End\n------- ------ ---\n1  2026-03-02T10:00:00 2026-03-02T11:00:00\n"
      })
  void anIncompleteExportIsNoBenchmark(String table) {
    assertThatThrownBy(() -> imports.load("jobs.csv", table))
        .hasMessageContaining("export them with: sacct");
  }

  @Test
  void idsThatASpreadsheetMadeDecimalAreNotPassedOverAsSteps() {
    assertThatThrownBy(() -> imports.load("jobs", HEADER + onNodes("n").replaceFirst("1", "1.0")))
        .hasMessageContaining("every id has a point");
  }

  @Test
  void timesNeedTheirZone() {
    imports.options = ImportOptions.DEFAULT;
    assertThatThrownBy(() -> imports.load("jobs", TABLE)).hasMessageContaining("--tz");
  }

  @Test
  void realExports() {
    imports.load(Fixtures.real("production/slurm/sacct-parsable.txt"));
    assertThat(imports.events).isEmpty();
    assertThat(imports.notes).asString().contains("AccountingStorageTRES");
    assertThat(imports.load(Fixtures.real("production/slurm/sacct-22.05.json")).all(Hold.class))
        .hasSize(4)
        .allMatch(
            hold ->
                hold.accelerators() == 4
                    && hold.validTo() - hold.validFrom() == 124_403 * Times.SECOND);
  }
}
