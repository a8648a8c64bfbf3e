package dev.joulebook.ingest.importing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import dev.joulebook.model.Times;
import dev.joulebook.model.event.Assignment;
import dev.joulebook.model.event.Gauge;
import dev.joulebook.model.event.Hold;
import dev.joulebook.model.event.Host;
import dev.joulebook.model.event.Owner;
import dev.joulebook.model.event.Reject;
import dev.joulebook.model.event.Tariff;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FleetFilesTest {
  static final String YAML =
      """
      currency: EUR
      hosts:
        - {host: gpu-*, site: ams, accelerators: 8, accelerator_hour_price: 2.4}
        - host: big
          valid_from: 2026-03-01
          pue: 1.3
      owners:
        - {match: namespace=ml-*, team: research, cost_center: 0471}
      tariffs:
        - {site: ams, valid_from: 2026-03-01, valid_to: 2026-04-01, kwh_price: -0.05}
      holds:
        - {host: big, holder: demo, gpus: 0-1, labels: {app: chat}, valid_from: 2026-03-01, valid_to: 2026-03-05}
      assignments:
        - {host: big, team: search, service: rank, valid_from: 2026-03-01}
      """;

  static final String HOSTS =
      "Host;Site;GPU count;Price per GPU hour;Other watts\ngpu-*;ams;8;2,40 €;500\n";

  private static final long MARCH = Times.parse("2026-03-01T00:00:00Z", null);

  private Imports imports;

  @BeforeEach
  void open(@TempDir Path folder) {
    imports = new Imports(folder);
  }

  @Test
  void oneFileHoldsAllTheTerms() {
    imports.load("fleet.yaml", YAML);
    assertThat(imports.all(Host.class))
        .extracting(Host::host, Host::validFrom, Host::currency, Host::acceleratorHourPrice)
        .containsExactly(
            tuple("gpu-*", Times.BEGINNING, "EUR", 2.4), tuple("big", MARCH, "EUR", null));
    assertThat(imports.all(Owner.class))
        .containsExactly(new Owner("namespace=ml-*", Times.BEGINNING, "research", null, "0471", 0));
    assertThat(imports.all(Tariff.class))
        .extracting(Tariff::kwhPrice, Tariff::currency)
        .containsExactly(tuple(-0.05, "EUR"));
    assertThat(imports.all(Hold.class))
        .extracting(Hold::gpus, Hold::labels)
        .containsExactly(tuple(List.of("0", "1"), Map.of("app", "chat")));
    assertThat(imports.all(Assignment.class))
        .extracting(Assignment::service)
        .containsExactly("rank");
    assertThat(imports.load("fleet.yaml", YAML).events).hasSize(6);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      pue:                     | peu:        | did you mean pue         | (line 6)
      owners:                  | owner:      | did you mean owners      | (line 7)
      currency:                | curency:    | did you mean currency    | (line 1)
      1.3                      | 13          | from 1 to 10             | (line 6)
      valid_to: 2026-03-05     | valid_to: x | holds: valid_to         | (line 12)
      host: gpu-*              | host: gpu-1 | even while it is silent  | (line 3)
      host: big                | host: *big  | put quotes around        | fleet.yaml:4
      """)
  void aFaultRefusesTheFileAndNamesItsLine(String good, String bad, String cause, String line) {
    assertThatThrownBy(() -> imports.load("fleet.yaml", YAML.replace(good, bad)))
        .hasMessageContainingAll(cause, line);
    assertThat(imports.events).isEmpty();
  }

  @Test
  void eachEventMayBeARowAndABadRowIsRejected() {
    imports
        .load("hosts.csv", HOSTS)
        .load("owners.csv", "match,team\naccount=a*,vision\nnonsense,x\n")
        .load(
            "holds.csv",
            "host,holder,from,to,accelerators,team\nh,p,2026-03-01,2026-03-02,0.125,t\n")
        .load(
            "gauges.csv",
            "host,source,name,sampled_at,value\nh,0,gpu_utilization,1772445600,0.5\nh,0,gpu_utilization,1772445660,50\n")
        .load(
            "mixed.csv",
            "type,host,match,valid_from,pue,team\nhost,h,,2026-03-01,1.2,\nowner,,app=x,,,chat\n")
        .load("held.csv", "host,valid_from,kwh_price,currency\nh,2026-03-01,0.1,USD\n");
    assertThat(imports.all(Host.class))
        .extracting(Host::acceleratorHourPrice, Host::otherWatts, Host::pue)
        .containsExactly(tuple(2.4, 500.0, null), tuple(null, null, 1.2));
    assertThat(imports.all(Owner.class)).extracting(Owner::team).containsExactly("vision", "chat");
    assertThat(imports.all(Hold.class)).extracting(Hold::accelerators).containsExactly(0.125);
    assertThat(imports.all(Gauge.class)).extracting(Gauge::value).containsExactly(0.5);
    assertThat(imports.all(Assignment.class)).hasSize(1);
    assertThat(imports.all(Reject.class)).extracting(Reject::line).containsExactly(3L, 3L);
  }

  @ParameterizedTest
  @CsvSource({"2.4,2.2", "research,vision", "-0.05,0.07", "2026-03-05,2026-03-04", "search,chat"})
  void anEditIsRefusedUntilItReplacesAndCanBeTakenBack(String old, String edited) {
    String changed = YAML.replace(" " + old, " " + edited);
    imports.load("fleet.yaml", YAML);
    assertThatThrownBy(() -> imports.load("fleet.yaml", changed))
        .hasMessageContainingAll("--replace", "version 1");

    imports.replace = true;
    assertThat(imports.load("fleet.yaml", changed).events)
        .hasSize(7)
        .last()
        .asString()
        .contains("version=1");
    imports.replace = false;
    assertThat(imports.load("fleet.yaml", changed).events).hasSize(7);
    assertThat(imports.notes).isEmpty();
    assertThat(imports.load("fleet.yaml", YAML).notes).asString().contains("no effect");

    imports.replace = true;
    assertThat(imports.load("fleet.yaml", YAML).events)
        .hasSize(8)
        .last()
        .asString()
        .contains("version=2");
  }

  @Test
  void whatAFileNoLongerHasStaysUntilItIsPruned() {
    String renamed = YAML.replace("gpu-*", "node-*").replace("ml-*", "ai-*");
    imports.load("fleet.yaml", YAML).replace = true;
    assertThat(imports.load("fleet.yaml", renamed).notes)
        .asString()
        .contains("still in force", "gpu-*", "ml-*");

    imports.prune = true;
    assertThat(imports.load("fleet.yaml", renamed).load("fleet.yaml", renamed).events).hasSize(10);
    assertThat(imports.all(Host.class))
        .last()
        .extracting(Host::host, Host::validTo, Host::version)
        .containsExactly("gpu-*", Times.BEGINNING, 1);
    assertThat(imports.all(Owner.class))
        .endsWith(new Owner("namespace=ml-*", Times.BEGINNING, null, null, null, 1));
  }

  @Test
  void ofManyMessagesOnlyTheNewEventsAreStored() {
    String gauge =
        "{'type':'gauge','host':'h','source':'%s','name':'n','sampled_at':%d,'value':1}\n";
    List<String> lines =
        IntStream.range(0, 3000)
            .mapToObj(i -> gauge.formatted("s".repeat(300), 1772445600 + i))
            .toList();
    imports
        .load("a.jsonl", String.join("", lines.subList(0, 1900)))
        .load("b.jsonl", String.join("", lines));
    assertThat(imports.all(Gauge.class))
        .extracting(each -> each.sampledAt() / Times.SECOND - 1772445600)
        .isEqualTo(LongStream.range(0, 3000).boxed().toList());
  }
}
