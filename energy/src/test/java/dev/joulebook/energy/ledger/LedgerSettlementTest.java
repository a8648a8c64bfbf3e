package dev.joulebook.energy.ledger;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;
import static org.assertj.core.api.Assertions.within;

import dev.joulebook.model.event.Boundary;
import dev.joulebook.model.result.LedgerLine;
import dev.joulebook.model.table.HoursOrder;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

class LedgerSettlementTest {
  private static final String RATES =
      "'accelerators':4,'currency':'USD','accelerator_hour_price':2,'kwh_price':0.1,'pue':1.5";

  private static Function<LedgerLine, Double> wh(String boundary) {
    return line ->
        line.boundaries().contains(boundary)
            ? line.energyWh().get(line.boundaries().indexOf(boundary))
            : null;
  }

  private static Double hours(LedgerLine line) {
    return line.hardware().acceleratorHours();
  }

  private static Double electricity(LedgerLine line) {
    return line.electricity().energyCost();
  }

  private static Fleet host() {
    return new Fleet()
        .gpus(100, 200, 300, 400)
        .watts("pdu", Boundary.WALL, null, t -> 1400)
        .add("host", 0, 3600, RATES);
  }

  @Test
  void theWorkedExample() {
    Fleet fleet =
        host()
            .add("hold", 0, 3600, "'holder':'pod-a','gpus':['0'],'team':'a'")
            .add("hold", 0, 1800, "'holder':'pod-b','gpus':['gpu1'],'namespace':'b'")
            .add("hold", 0, 1800, "'holder':'pod-c','gpus':['GPU-1'],'namespace':'ml-7'")
            .owner(0, "namespace=ml-*", "'team':'c'")
            .add("assignment", 0, 3600, "'gpus':['gpu2'],'team':'d'");

    assertThat(fleet.byTeam(wh("wall")))
        .isEqualTo(Map.of("a", 200.0, "b", 75.0, "c", 75.0, "d", 400.0, "unassigned", 650.0));
    assertThat(
            fleet.byTeam(
                line -> line.hardware().acceleratorCost() + line.electricity().energyCost()))
        .isEqualTo(Map.of("a", 2.03, "b", 0.51125, "c", 0.51125, "d", 2.06, "unassigned", 3.0975));
    assertThat(fleet.byTeam(line -> line.hardware().unheldHours()))
        .isEqualTo(Map.of("unassigned", 1.5));
    assertThat(fleet.byTeam(line -> line.electricity().restOfHostWh()).get("d")).isEqualTo(100);
    assertThat(fleet.byTeam(line -> line.electricity().facilityWh()).get("d")).isEqualTo(200);
  }

  @Test
  void fractionsStandUnlessTheyExceedTheWholeAndACountTakesWhatNoHoldNames() {
    Fleet fleet =
        host()
            .add("hold", 0, 3600, "'holder':'a','team':'a','gpus':['0'],'accelerators':0.25")
            .add("hold", 0, 3600, "'holder':'b','team':'b','gpus':['1'],'accelerators':0.9")
            .add("hold", 0, 3600, "'holder':'c','team':'c','gpus':['1'],'accelerators':0.6")
            .add("hold", 0, 3600, "'holder':'d','team':'d','accelerators':1");

    assertThat(fleet.byTeam(LedgerSettlementTest::hours))
        .isEqualTo(Map.of("a", 0.25, "b", 0.6, "c", 0.4, "d", 1.0, "unassigned", 1.75));
    assertThat(fleet.byTeam(wh("gpu")).get("d")).isEqualTo(350);
  }

  @Test
  void aJobThatIsSeenTwiceCountsOnceAndACorrectionReplacesAHold() {
    Fleet fleet =
        host()
            .add("hold", 0, 3600, "'holder':'17','account':'lab','accelerators':2")
            .add("hold", 60, 3600, "'holder':'17','gpus':['2','3']")
            .add("hold", 0, 3600, "'holder':'p','team':'p','gpus':['0']")
            .add("hold", 0, 900, "'holder':'p','team':'p','gpus':['0'],'version':1");

    assertThat(fleet.byTeam(LedgerSettlementTest::hours))
        .isEqualTo(Map.of("lab", 2.0, "p", 0.25, "unassigned", 1.75));
  }

  @Test
  void theMostSpecificRuleInForceGivesEachOfTeamServiceAndCostCentre() {
    Fleet fleet =
        host()
            .add(
                "hold",
                0,
                3600,
                "'holder':'p','team':'own','namespace':'ml-prod','labels':{'app':'chat'},'gpus':['0']")
            .owner(900, "namespace=*", "'team':'any','cost_center':'CC-1'")
            .owner(1800, "namespace=ml-*", "'team':'ml'")
            .owner(2700, "label.app=chat", "'team':'chat','service':'assistant'");

    assertThat(fleet.firstHour().holderLines().stream().map(LedgerLine::payer))
        .extracting(LedgerLine.Payer::team, LedgerLine.Payer::service, LedgerLine.Payer::costCenter)
        .containsExactly(
            tuple("own", null, null),
            tuple("any", null, "CC-1"),
            tuple("ml", null, "CC-1"),
            tuple("chat", "assistant", "CC-1"));
  }

  @Test
  void aPriceIsTheAssignmentsElseTheTariffsElseTheHostsAndCurrenciesStayApart() {
    Fleet fleet =
        new Fleet()
            .gpus(1000, 1000)
            .add(
                "host",
                0,
                3600,
                "'site':'ams','currency':'USD','accelerator_hour_price':2,'kwh_price':0.1")
            .add("host", 0, 3600, "'host':'*','currency':'USD','kwh_price':9")
            .add("assignment", 0, 3600, "'gpus':['0'],'team':'a','currency':'USD','kwh_price':0.5")
            .add("tariff", 0, 1800, "'site':'ams','currency':'EUR','kwh_price':0.4")
            .add("tariff", 0, 900, "'site':'ams','currency':'EUR','kwh_price':-0.2");

    assertThat(
            fleet.byTeam(line -> line.rates().currency().equals("EUR") ? electricity(line) : null))
        .isEqualTo(Map.of("unassigned", 0.05));
    assertThat(
            fleet.byTeam(line -> line.rates().currency().equals("USD") ? electricity(line) : null))
        .isEqualTo(Map.of("a", 0.5, "unassigned", 0.05));
    assertThat(fleet.byTeam(line -> line.rates().currency().equals("USD") ? hours(line) : null))
        .isEqualTo(Map.of("a", 1.0, "unassigned", 1.0));
  }

  @Test
  void belowTheWallOtherWattsGiveAnEstimateThatStaysOutOfTheEnergy() {
    Fleet fleet =
        new Fleet()
            .gpus(100, 300)
            .add(
                "host",
                0,
                1800,
                "'other_watts':200,'pue':2,'embodied_kg_co2e':8760,'lifetime_years':1")
            .add("host", 1800, 3600, "'pue':2")
            .add("assignment", 0, 3600, "'gpus':['0'],'team':'a'");

    assertThat(fleet.byTeam(wh("gpu")).get("a")).isEqualTo(100);
    assertThat(fleet.byTeam(line -> line.electricity().estimatedWh()).get("a")).isEqualTo(100);
    assertThat(fleet.byTeam(line -> line.electricity().billedKwh()).get("a")).isEqualTo(0.25);
    assertThat(fleet.byTeam(line -> line.hardware().embodiedCo2eKg()).get("a")).isEqualTo(0.25);
  }

  @Test
  void aGpuIsTheSameByIndexAndUuidAndWithoutAnIndexEnergyGoesByCount() {
    for (boolean indexed : List.of(true, false)) {
      Fleet fleet =
          new Fleet()
              .watts("GPU-bbbb", Boundary.GPU, indexed ? 0 : null, t -> 700)
              .watts("GPU-aaaa", Boundary.GPU, indexed ? 1 : null, t -> 100)
              .add("assignment", 0, 3600, "'gpus':['0'],'team':'a'")
              .add("hold", 0, 3600, "'holder':'b','gpus':['GPU-AAAA'],'team':'b'");

      assertThat(fleet.byTeam(wh("gpu")))
          .isEqualTo(indexed ? Map.of("a", 700.0, "b", 100.0) : Map.of("a", 400.0, "b", 400.0));
      assertThat(fleet.firstHour().lines().get(0).split())
          .isEqualTo(indexed ? LedgerLine.Split.KNOWN : LedgerLine.Split.UNMATCHED);
    }
  }

  @Test
  void onlyHeldMinutesWithALowReadingAreIdleAndASilentHostIsNotUnheld() {
    Fleet fleet =
        host()
            .add("hold", 0, 3600, "'holder':'a','team':'a','gpus':['0']")
            .add("hold", 0, 3600, "'holder':'b','team':'b','gpus':['1']")
            .utilization("gpu0", 0, 900, 0.04)
            .utilization("gpu0", 900, 3600, 0.05)
            .utilization("gpu2", 0, 3600, 0);

    assertThat(fleet.byTeam(line -> line.hardware().idleHours())).isEqualTo(Map.of("a", 0.25));
    assertThat(fleet.byTeam(line -> line.electricity().idleCost())).isEqualTo(Map.of("a", 0.0075));
    Fleet silent =
        new Fleet().add("host", 0, 3600, RATES).add("hold", 0, 60, "'holder':'a','accelerators':1");
    assertThat(silent.byTeam(line -> line.hardware().unheldHours())).isEmpty();
  }

  @Test
  void aMinutesEnergyStaysInItsMeteredPartAndAnOutageThatACounterCoversIsNotUnheld() {
    Fleet fleet = new Fleet().add("hold", 45, 645, "'holder':'a','team':'a','gpus':['0']");
    IntStream.concat(IntStream.rangeClosed(3, 43), IntStream.rangeClosed(200, 240))
        .forEach(
            n ->
                fleet.add(
                    "'type':'power','host':'h','meter':'gpu0','boundary':'gpu','sampled_at':%d,'joules_total':%d"
                        .formatted(Fleet.at(15 * n), 360 * 15 * n)));

    assertThat(fleet.byTeam(wh("gpu"))).isEqualTo(Map.of("a", 60.0, "unassigned", 295.5));
    assertThat(fleet.byTeam(line -> line.hardware().unheldHours()))
        .isEqualTo(Map.of("unassigned", 0.166667));
  }

  @Test
  void standingLinesPresumeAHostThatOnlyAPatternNames() {
    Fleet fleet =
        new Fleet()
            .add("host", 0, 7200, "'host':'h*'," + RATES)
            .add("assignment", 0, 1800, "'gpus':['0'],'team':'a'")
            .add("assignment", 1800, 3600, "'gpus':['1'],'team':'a'");

    assertThat(
            fleet.settle(new HoursOrder.Hour(LedgerLine.STANDING, 0, 0)).get(0).lines().stream()
                .filter(line -> hours(line) != null))
        .extracting(line -> line.payer().team(), LedgerSettlementTest::hours, LedgerLine::presumed)
        .containsExactly(
            tuple("a", 1.0, false),
            tuple("unassigned", 3.0, false),
            tuple("unassigned", 4.0, true));
  }

  @Test
  void onlyAChangeInItsLinesRevisesAnHour() {
    Fleet fleet = host();
    HoursOrder.Hour settled =
        new HoursOrder.Hour(Fleet.at(0), 1, fleet.firstHour().lines().get(0).digest());

    assertThat(fleet.owner(0, "namespace=other", "'team':'x'").settle(settled)).isEmpty();
    assertThat(fleet.add("hold", 0, 1, "'holder':'a','accelerators':1").settle(settled)).hasSize(1);
    assertThat(new Fleet().settle(settled).get(0).lines())
        .singleElement()
        .matches(line -> line.since() == line.until() && line.revision() == 2);
  }

  @Property(seed = "16", tries = 60)
  void forAnyHoldsTariffsAndOrderTheLinesAddUpToTheHost(@ForAll long seed) {
    Random random = new Random(seed);
    int metered = 1 + random.nextInt(4);
    Fleet fleet =
        new Fleet()
            .watts("pdu", Boundary.WALL, null, t -> 1000)
            .add("host", 0, 3600, "'site':'s'," + RATES);
    IntStream.range(0, metered)
        .forEach(
            n -> fleet.watts("gpu" + n, Boundary.GPU, null, t -> 50 + 250 * random.nextDouble()));
    for (int i = random.nextInt(25); i > 0; i--) {
      double from = 4000 * random.nextDouble() - 200;
      String gpus =
          random.nextInt(3) == 0
              ? ""
              : ",'gpus':['%d','%d']".formatted(random.nextInt(5), random.nextInt(4));
      String count =
          gpus.isEmpty() || random.nextBoolean()
              ? ",'accelerators':" + 3 * random.nextDouble()
              : "";
      fleet.add(
          "hold",
          from,
          from + 1500 * random.nextDouble(),
          "'holder':'p%d','namespace':'n%d'%s%s"
              .formatted(random.nextInt(12), random.nextInt(3), gpus, count));
    }
    double price = random.nextDouble() - 0.2;
    int tariffS = 1 + random.nextInt(3599);
    fleet
        .add("tariff", 0, tariffS, "'site':'s','currency':'USD','kwh_price':" + price)
        .add("assignment", 600, 2000.5, "'gpus':['0'],'team':'d'");

    LedgerSettlement.Revision hour = fleet.firstHour();

    List<LedgerLine> byHolder =
        Stream.concat(
                hour.holderLines().stream(),
                hour.lines().stream()
                    .filter(line -> !line.payer().tenure().name().endsWith("HOLD")))
            .toList();
    for (List<LedgerLine> lines : List.of(hour.lines(), byHolder)) {
      assertThat(sum(lines, wh("wall"))).isCloseTo(1000, within(1e-6));
      assertThat(sum(lines, wh("gpu"))).isCloseTo(fleet.meteredWh("gpu"), within(1e-6));
      assertThat(sum(lines, line -> line.hardware().acceleratorCost())).isCloseTo(8, within(1e-6));
      assertThat(sum(lines, LedgerSettlementTest::electricity))
          .isCloseTo(1.5 * (price * tariffS + 0.1 * (3600 - tariffS)) / 3600, within(1e-9));
    }
    assertThat(fleet.shuffled(random).firstHour()).isEqualTo(hour);
  }

  private static double sum(List<LedgerLine> lines, Function<LedgerLine, Double> amount) {
    return lines.stream().map(amount).filter(Objects::nonNull).mapToDouble(value -> value).sum();
  }
}
