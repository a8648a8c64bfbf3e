package dev.joulebook.ingest.meters;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.joulebook.ingest.text.Entry;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A server's own power reading, through {@code ipmitool dcmi}. Its average spans an unknown time,
 * and is ignored.
 */
final class Ipmi extends SingleMeter {
  private static final Pattern WATTS =
      Pattern.compile("Instantaneous power reading:\\s*(\\d{1,9})\\s*Watts");
  private static final Pattern ACTIVE = Pattern.compile("Power reading state is:\\s*activated");

  private final ProcessBuilder command;
  private final Duration timeout;

  Ipmi(Entry entry, String name) {
    super(entry, name);
    List<String> words =
        new ArrayList<>(List.of(requireNonNullElse(entry.text("program"), "ipmitool")));
    String address = entry.text("address");
    String username = entry.text("username");
    String password = entry.secret("password");
    if (address != null) {
      words.addAll(
          List.of(
              "-I", "lanplus", "-H", address, "-U", requireNonNullElse(username, "admin"), "-E"));
    }
    words.addAll(List.of("dcmi", "power", "reading"));
    command = new ProcessBuilder(words).redirectErrorStream(true);
    if (password != null) {
      // In the environment, where other users cannot read it as they can a command line.
      command.environment().put("IPMI_PASSWORD", password);
    }
    timeout = entry.seconds("timeout_s", 10);
  }

  @Override
  public List<Reading> read() throws DeviceException, InterruptedException {
    String reply = run();
    Matcher watts = WATTS.matcher(reply);
    if (!watts.find()) {
      throw new DeviceException(
          "ipmitool gave no power reading; try `ipmitool dcmi power reading` as this user",
          Duration.ofMinutes(command.command().contains("-H") ? 1 : 0));
    }
    if (!ACTIVE.matcher(reply).find()) {
      throw new DeviceException(
          "the BMC's power reading is not activated; switch it on in the BMC");
    }
    return reading(Double.valueOf(watts.group(1)), null, 0);
  }

  private String run() throws DeviceException, InterruptedException {
    Process process = null;
    try {
      process = command.start();
      process.getOutputStream().close();
      if (!process.waitFor(timeout.toMillis(), TimeUnit.MILLISECONDS)) {
        throw new DeviceException(
            "ipmitool did not answer in time; check the BMC, or raise timeout_s");
      }
      InputStream output = process.getInputStream();
      return new String(output.readNBytes(output.available()), UTF_8);
    } catch (IOException absent) {
      throw new DeviceException(
          command.command().get(0) + " cannot be run; install ipmitool, or set program");
    } finally {
      if (process != null) {
        process.destroyForcibly();
      }
    }
  }
}
