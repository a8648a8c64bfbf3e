package dev.joulebook.ingest.meters;

import dev.joulebook.ingest.text.Tree;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** A Shelly plug, relay or energy meter, of any generation. */
final class Shelly extends SingleMeter {
  private final Endpoint endpoint;
  private final @Nullable Long channel;
  private boolean firstGeneration;

  Shelly(SourceConfig entry, Endpoint endpoint, String name) {
    super(entry, name);
    this.endpoint = endpoint;
    channel = entry.channel();
  }

  @Override
  public List<Reading> read() throws DeviceException {
    Optional<String> reply =
        firstGeneration ? Optional.empty() : endpoint.find("/rpc/Shelly.GetStatus");
    if (reply.isPresent()) {
      return channel(components(endpoint.json(reply.get())), channel, endpoint);
    }
    Tree status = endpoint.getJson("/status");
    firstGeneration = true;
    boolean clamps = !status.each("emeters").isEmpty();
    Tree meter = channel(status.each(clamps ? "emeters" : "meters"), channel, endpoint);
    if ("false".equals(meter.fields().text("is_valid"))) {
      return expected();
    }
    // Plugs count watt-minutes, and energy meters watt-hours.
    return reading(meter.figure("power"), meter.figure("total"), clamps ? 3600 : 60);
  }

  /** Real power only: the aprt fields beside it are volt-amperes. Totals are watt-hours. */
  private List<List<Reading>> components(Tree status) {
    List<List<Reading>> channels = new ArrayList<>();
    for (String key : new TreeSet<>(status.values().keySet())) {
      Tree part = status.at(key);
      Tree totals = status.at(key.replace(":", "data:"));
      if (key.matches("(switch|pm1):\\d+") && part.values().containsKey("apower")) {
        channels.add(reading(part.figure("apower"), part.at("aenergy").figure("total"), 3600));
      } else if (key.matches("em:\\d+")) {
        channels.add(reading(part.figure("total_act_power"), totals.figure("total_act"), 3600));
      } else if (key.matches("em1:\\d+")) {
        channels.add(reading(part.figure("act_power"), totals.figure("total_act_energy"), 3600));
      }
    }
    return channels;
  }
}
