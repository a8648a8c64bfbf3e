package dev.joulebook.server.supervision;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.joulebook.model.Times;
import dev.joulebook.model.event.Assignment;
import dev.joulebook.model.event.Event;
import dev.joulebook.model.event.EventReader;
import dev.joulebook.model.event.Hold;
import dev.joulebook.model.event.Host;
import dev.joulebook.model.event.Owner;
import dev.joulebook.model.event.Service;
import dev.joulebook.model.live.LiveTerms;
import dev.joulebook.warehouse.archive.StoredTerms;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class TermsInForceTest {
  private static final long NOW_S = 1_772_445_600L;

  private final List<Event> events = new ArrayList<>();

  private void add(int fromS, String fields) {
    events.add(
        EventReader.read(
            "{'valid_from':%d,%s}".formatted(NOW_S + fromS, fields).replace('\'', '"')));
  }

  private void hold(String host, String namespace, int fromS, int toS) {
    add(
        fromS,
        "'type':'hold','host':'%s','holder':'%s','namespace':'%2$s','accelerators':1,'valid_to':%d"
            .formatted(host, namespace, NOW_S + toS));
  }

  private List<LiveTerms> terms() throws IOException {
    List<LiveTerms> received = new ArrayList<>();
    for (LiveTerms sent :
        TermsInForce.at(
            NOW_S * Times.SECOND,
            new StoredTerms(
                Event.only(Service.class, events),
                Event.only(Owner.class, events),
                Event.only(Host.class, events),
                Event.only(Hold.class, events),
                Event.only(Assignment.class, events)))) {
      received.add(LiveTerms.parse(sent.json().getBytes(UTF_8)));
      assertThat(received).endsWith(sent);
    }
    return received;
  }

  @Test
  void theLatestDeclarationThatHasBegunCounts() throws IOException {
    add(-9_000_000, "'type':'service','service':'s','slo_e2e_ms':1");
    add(-8_000_000, "'type':'service','service':'s','slo_e2e_ms':2");
    add(60, "'type':'service','service':'s','slo_e2e_ms':3");
    assertThat(terms()).containsExactly(new LiveTerms((Service) events.get(1), null));
  }

  @Test
  void theHoldsOfTheLastReportGoOnForAWhile() throws IOException {
    add(-9000, "'type':'owner','match':'namespace=chat-*','service':'chat'");
    add(-9000, "'type':'host','host':'*','accelerators':8");
    hold("h", "chat-gone", -900, -100);
    hold("h", "chat-seen", -900, -40);
    hold("h", "other", -900, -40);
    hold("silent", "chat-seen", -900, -200);
    hold("handed-over", "chat-seen", -900, -40);
    hold("handed-over", "other", -40, 900);
    assertThat(terms()).hasSize(1);
    LiveTerms.Machine machine = requireNonNull(terms().get(0).machine());
    assertThat(machine.accelerators()).isEqualTo(8);
    assertThat(machine.holds())
        .extracting(Hold::holder, Hold::service)
        .containsExactly(tuple("chat-seen", "chat"), tuple("other", null));
  }

  @Test
  void anAssignmentCountsUntilItEnds() throws IOException {
    add(-9000, "'type':'assignment','host':'a','service':'s','grid_g_co2e_per_kwh':300");
    add(-9000, "'type':'assignment','host':'b','service':'s','valid_to':" + NOW_S);
    add(-9000, "'type':'assignment','host':'c','team':'t'");
    assertThat(terms()).extracting(LiveTerms::subject).containsExactly("a");
  }
}
