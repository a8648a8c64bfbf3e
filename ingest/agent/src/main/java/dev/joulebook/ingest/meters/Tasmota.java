package dev.joulebook.ingest.meters;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.joulebook.ingest.text.Tree;
import dev.joulebook.model.Fields;
import dev.joulebook.model.Numbers;
import java.math.BigDecimal;
import java.net.URLEncoder;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A plug that runs Tasmota. */
final class Tasmota extends SingleMeter {
  private final Endpoint endpoint;
  private final @Nullable Long channel;

  Tasmota(SourceConfig entry, Endpoint endpoint, String name) {
    super(entry, name);
    this.endpoint = endpoint;
    channel = entry.channel();
  }

  @Override
  public List<Reading> read() throws DeviceException {
    String password = endpoint.password();
    String login =
        password == null
            ? ""
            : "&user=" + encoded(endpoint.username()) + "&password=" + encoded(password);
    Tree reply = endpoint.getJson("/cm?cmnd=Status%208" + login);
    if (reply.values().containsKey("WARNING")) {
      throw endpoint.fault("refused the login; check username and password_env or password_file");
    }
    Fields energy = reply.at("StatusSNS.ENERGY").fields();
    List<String> watts = requireNonNullElse(energy.list("Power"), List.of());
    List<String> kwh = requireNonNullElse(energy.list("Total"), List.of());
    // One total beside several channels is their sum, and so no channel's own.
    Double total = kwh.size() == watts.size() ? number(channel(kwh, channel, endpoint)) : null;
    return reading(number(channel(watts, channel, endpoint)), total, 3.6e6);
  }

  private static @Nullable Double number(String text) {
    return Numbers.decimal(text).map(BigDecimal::doubleValue).orElse(null);
  }

  private static String encoded(String text) {
    return URLEncoder.encode(text, UTF_8).replace("+", "%20");
  }
}
