package dev.joulebook.ingest.meters;

import static java.util.Objects.requireNonNullElse;
import static java.util.Objects.requireNonNullElseGet;

import dev.joulebook.ingest.config.ConfigReader;
import dev.joulebook.ingest.config.Keys;
import dev.joulebook.ingest.gauges.GaugeFormula;
import dev.joulebook.ingest.text.InputFile;
import dev.joulebook.model.BadInputException;
import dev.joulebook.model.Words;
import java.io.IOException;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A host's meters: from a YAML file, from short cuts, or detected. */
public final class MeterList {
  /** The keys that each type takes, besides host and interval_s. */
  private static final Map<String, String> TYPES =
      new TreeMap<>(
          Map.of(
              "nvml", "library",
              "rapl", "path",
              "ipmi", "name boundary program address privilege" + SourceConfig.LOGIN_KEYS,
              "dcgm", SourceConfig.HTTP_KEYS,
              "amd", SourceConfig.HTTP_KEYS,
              "prometheus", "name boundary metric unit labels meter_label" + SourceConfig.HTTP_KEYS,
              "redfish", "name boundary" + SourceConfig.HTTP_KEYS,
              "shelly", "name boundary channel" + SourceConfig.HTTP_KEYS,
              "tasmota", "name boundary channel" + SourceConfig.HTTP_KEYS));

  record Config(
      @Nullable String host,
      @Nullable List<SourceConfig> meters,
      @Nullable List<SourceConfig> usage,
      @Nullable List<SourceConfig> serverMetrics) {}

  private MeterList() {}

  /** {@code host} outranks the file's own; an entry's outranks both. */
  public static List<MeterSource> read(Path file, @Nullable String host) {
    return read(file, host, server -> {});
  }

  /** Also gives {@code servers} the servers whose usage the file asks for. */
  public static List<MeterSource> read(
      Path file, @Nullable String host, Consumer<UsageCounters> servers) {
    ConfigReader reader = ConfigReader.of(new InputFile(file));
    return reader.located(() -> read(reader, host, servers));
  }

  private static List<MeterSource> read(
      ConfigReader reader, @Nullable String givenHost, Consumer<UsageCounters> servers) {
    Config config = reader.bind(Config.class);
    String host = givenHost != null ? givenHost : config.host();
    Set<String> meters = new HashSet<>();
    List<MeterSource> sources =
        reader.each(
            "meters",
            config.meters(),
            entry -> {
              MeterSource source = source(entry, host);
              if (!source.silent().stream()
                  .allMatch(meter -> meters.add(source.host() + " " + meter))) {
                throw new BadInputException(
                    "an earlier entry has the same name; give each meter its own");
              }
              return source;
            });
    Set<String> counted = new HashSet<>();
    reader
        .each(
            "usage",
            config.usage(),
            entry -> {
              UsageCounters server =
                  new UsageCounters(entry, requireNonNullElseGet(host, MeterList::hostName));
              if (!counted.add(server.label())) {
                throw new BadInputException(
                    "an earlier entry counts the same server; list it once, or tell them apart with labels");
              }
              return server;
            })
        .forEach(servers);
    if (sources.isEmpty() && counted.isEmpty() && config.serverMetrics() == null) {
      throw new BadInputException(
          "lists no meters; add `meters:` with entries such as `- type: nvml`");
    }
    return sources;
  }

  /** The servers whose gauges a file asks for. {@code host} outranks the file's own. */
  public static List<ServerMetrics> serverMetrics(
      Path file, List<GaugeFormula> formulas, @Nullable String host) {
    ConfigReader reader = ConfigReader.of(new InputFile(file));
    return reader.located(
        () -> {
          Config config = reader.bind(Config.class);
          String name =
              host != null ? host : requireNonNullElseGet(config.host(), MeterList::hostName);
          return reader.each(
              "server_metrics",
              config.serverMetrics(),
              entry -> new ServerMetrics(entry, formulas, name));
        });
  }

  /** A server of any kind. */
  public static ServerMetrics serverMetrics(
      String url, List<GaugeFormula> formulas, @Nullable String host) {
    try {
      return new ServerMetrics(
          ConfigReader.of(Map.of("type", ServerMetrics.ANY_SERVER, "url", url))
              .bind(SourceConfig.class),
          formulas,
          requireNonNullElseGet(host, MeterList::hostName));
    } catch (BadInputException bad) {
      throw bad.at("--server-metrics");
    }
  }

  public static MeterSource shortCut(String type, String url, @Nullable String host) {
    try {
      return source(
          ConfigReader.of(Map.of("type", type, "url", url)).bind(SourceConfig.class), host);
    } catch (BadInputException bad) {
      throw bad.at("--" + type);
    }
  }

  /**
   * NVML and RAPL, where they answer; why one does not goes to {@code notes}, unless neither does.
   */
  public static List<MeterSource> detect(@Nullable String host, Consumer<String> notes)
      throws InterruptedException {
    List<MeterSource> found = new ArrayList<>();
    List<String> problems = new ArrayList<>();
    for (String type : List.of("nvml", "rapl")) {
      MeterSource source =
          source(ConfigReader.of(Map.of("type", type)).bind(SourceConfig.class), host);
      MeterSource.Outcome outcome = source.read();
      if (outcome.readings().isEmpty()) {
        problems.add(String.valueOf(outcome.problem()).replaceFirst(";.*", ""));
      } else {
        found.add(source);
      }
    }
    if (found.isEmpty()) {
      throw new BadInputException(
          "found no meter: "
              + String.join(", and ", problems)
              + "; name one with --meters FILE or --dcgm URL");
    }
    problems.forEach(notes);
    return found;
  }

  private static MeterSource source(SourceConfig entry, @Nullable String fallbackHost) {
    String type = entry.type();
    if (!TYPES.containsKey(type)) {
      throw new BadInputException(
          "unknown type %s; did you mean %s?"
              .formatted(Words.quote(type), Words.nearest(type, TYPES.keySet())));
    }
    entry.allowOnly("host " + TYPES.get(type));
    String host =
        Optional.ofNullable(entry.host())
            .or(() -> Optional.ofNullable(fallbackHost))
            .orElseGet(MeterList::hostName);
    Duration interval = entry.interval(type.equals("nvml") ? 0.1 : 1);
    return switch (type) {
      case "nvml" ->
          new MeterSource(
              host,
              type,
              interval,
              new Nvml(requireNonNullElse(entry.library(), Nvml.LIBRARY), System::nanoTime));
      case "rapl" ->
          new MeterSource(
              host,
              type,
              interval,
              new Rapl(requireNonNullElse(entry.path(), Rapl.POWERCAP), System::nanoTime));
      case "ipmi" ->
          new MeterSource(
              host, type, interval, new Ipmi(entry, requireNonNullElse(entry.name(), type)));
      default -> overHttp(type, entry, host, interval);
    };
  }

  private static MeterSource overHttp(
      String type, SourceConfig entry, String host, Duration interval) {
    Endpoint endpoint =
        new Endpoint(
            entry,
            switch (type) {
              case "shelly" -> Endpoint.Login.ON_CHALLENGE;
              case "tasmota" -> Endpoint.Login.IN_QUERY;
              default -> Endpoint.Login.UP_FRONT;
            });
    String name = requireNonNullElse(entry.name(), type);
    Device device =
        switch (type) {
          case "dcgm" -> new Exporter(endpoint, new DcgmMapping(), interval, System::nanoTime);
          case "amd" -> new Exporter(endpoint, new AmdMapping(), interval, System::nanoTime);
          case "prometheus" ->
              new Exporter(
                  endpoint,
                  new MetricMapping(
                      entry,
                      requireNonNullElse(entry.name(), Keys.require("metric", entry.metric()))),
                  interval,
                  System::nanoTime);
          case "redfish" -> new Redfish(entry, endpoint, name);
          case "shelly" -> new Shelly(entry, endpoint, name);
          default -> new Tasmota(entry, endpoint, name);
        };
    return new MeterSource(
        host, Words.shorten(type + " " + endpoint.label(), 500), interval, device);
  }

  private static String hostName() {
    try {
      // The kernel's own word needs no name look-up.
      return Files.readString(Path.of("/proc/sys/kernel/hostname")).strip();
    } catch (IOException notLinux) {
      try {
        return InetAddress.getLocalHost().getHostName();
      } catch (UnknownHostException unknown) {
        throw new BadInputException("this host's name is unknown; give it with --host");
      }
    }
  }
}
