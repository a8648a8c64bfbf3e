package dev.joulebook.ingest.meters;

import static java.util.Objects.requireNonNull;

import dev.joulebook.ingest.text.Tree;
import dev.joulebook.model.Words;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A chassis, sensor or PDU outlet. Given only a server, it finds that server's one metered chassis.
 */
final class Redfish extends SingleMeter {
  private static final Map<String, Double> JOULES_PER_READING =
      Map.of("EnergykWh", 3.6e6, "EnergyWh", 3600.0, "EnergyJoules", 1.0);

  private final Endpoint endpoint;
  private @Nullable String resource;

  Redfish(SourceConfig entry, Endpoint endpoint, String name) {
    super(entry, name);
    this.endpoint = endpoint;
  }

  @Override
  public List<Reading> read() throws DeviceException {
    if (resource == null) {
      resource = discover();
    }
    return readings(endpoint.getJson(resource));
  }

  /** Ratings, limits and long averages sit beside the reading, and none of them is power drawn. */
  private List<Reading> readings(Tree tree) {
    String type = String.valueOf(tree.fields().text("ReadingType"));
    if (type.equals("Power")) {
      return reading(tree.figure("Reading"), null, 0);
    }
    if (JOULES_PER_READING.containsKey(type)) {
      return reading(null, tree.figure("Reading"), JOULES_PER_READING.get(type));
    }
    // The first control is the whole chassis; later ones are its parts.
    List<Tree> controls = tree.each("PowerControl");
    Double watts =
        controls.isEmpty()
            ? tree.at("PowerWatts").figure("Reading")
            : controls.get(0).figure("PowerConsumedWatts");
    Double joules = tree.at("EnergyJoules").figure("Reading");
    return joules != null
        ? reading(watts, joules, 1)
        : reading(watts, tree.at("EnergykWh").figure("Reading"), 3.6e6);
  }

  private String discover() throws DeviceException {
    if (!endpoint.uri().getPath().matches("/?|/redfish(/v1)?/?")) {
      Tree given = endpoint.getJson("");
      return metered(given).orElse("");
    }
    List<String> found = new ArrayList<>();
    for (Tree member : endpoint.getJson("/redfish/v1/Chassis").each("Members")) {
      String chassis = member.fields().text("@odata.id");
      if (chassis != null) {
        metered(endpoint.getJson(chassis)).ifPresent(found::add);
      }
    }
    if (found.size() != 1) {
      throw endpoint.fault(
          found.isEmpty()
              ? "has no chassis that reports power; put the path of a sensor or outlet in url"
              : "has several metered chassis, which may nest; put one of these paths in url: "
                  + Words.some(found));
    }
    return found.get(0);
  }

  /** Where a chassis keeps its power reading. */
  private Optional<String> metered(Tree chassis) throws DeviceException {
    for (String link : List.of("EnvironmentMetrics", "Power")) {
      String path = chassis.at(link).fields().text("@odata.id");
      Optional<String> reply = path == null ? Optional.empty() : endpoint.find(path);
      if (reply.isPresent() && readings(endpoint.json(reply.get())).get(0).hasValue()) {
        return Optional.of(requireNonNull(path));
      }
    }
    return Optional.empty();
  }
}
