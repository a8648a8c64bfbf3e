package dev.joulebook.ingest.simulation;

import static dev.joulebook.ingest.simulation.DemoMonth.END;
import static dev.joulebook.ingest.simulation.DemoMonth.HOUR;
import static dev.joulebook.ingest.simulation.DemoMonth.START;

import dev.joulebook.model.Times;
import dev.joulebook.model.event.Event;
import dev.joulebook.model.event.Hold;
import dev.joulebook.model.event.Host;
import dev.joulebook.model.event.Owner;
import dev.joulebook.model.event.Tariff;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/**
 * The simulated site's rates, tariff and owner rules. Every name and pattern begins with {@code
 * simulated-}, so that none applies to a real fleet in the same warehouse.
 */
final class DemoSite {
  static final String CHAT_NAMESPACE = "simulated-chat-prod";

  /** What the names of the research team's namespaces begin with. */
  static final String LAB_NAMESPACE = "simulated-lab-";

  private static final String SITE = "simulated-site";

  private DemoSite() {}

  static void describe(Consumer<Event> events) {
    events.accept(host("simulated-prod-*", START, END));
    events.accept(
        new Owner(
            "namespace=" + CHAT_NAMESPACE,
            START,
            DemoMonth.CHAT,
            "simulated-assistant",
            "simulated-product",
            0));
    events.accept(
        new Owner(
            "namespace=" + LAB_NAMESPACE + "*",
            START,
            DemoMonth.RESEARCH,
            null,
            "simulated-rnd",
            0));
    for (long hour = START; hour < END; hour += HOUR) {
      events.accept(tariff(hour));
    }
  }

  /** A host that the research team has for one benchmark. */
  static void lend(String host, long from, long to, Consumer<Event> events) {
    String namespace = LAB_NAMESPACE + "benchmarks";
    events.accept(host(host, from, to));
    events.accept(
        new Hold(
            host,
            namespace + "/" + host,
            from,
            to,
            List.of(),
            (double) HostMeters.GPUS,
            namespace,
            null,
            Map.of(),
            null,
            null,
            null,
            0));
  }

  static Host host(String name, long from, long to) {
    return new Host(
        name,
        from,
        to,
        SITE,
        "simulated GPU",
        HostMeters.GPUS,
        "USD",
        2.5,
        0.12,
        1.3,
        380.0,
        null,
        2500.0,
        5.0,
        0);
  }

  /** Dear in the evening, and cheap and clean in a wind, which on some nights is paid for. */
  private static Tariff tariff(long hour) {
    double days = Times.seconds(hour - START) / 86_400;
    double demand = Math.cos(2 * Math.PI * (days - 0.7));
    double wind = Math.sin(2 * Math.PI * days / 9);
    double gridGPerKwh = Math.rint(380 + 60 * demand - 150 * wind);
    return new Tariff(
        SITE,
        hour,
        hour + HOUR,
        Math.rint(120 + 60 * demand - 70 * wind) / 1000,
        "USD",
        gridGPerKwh,
        Math.rint(0.4 * gridGPerKwh),
        0);
  }
}
