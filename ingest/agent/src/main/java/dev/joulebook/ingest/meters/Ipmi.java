package dev.joulebook.ingest.meters;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.joulebook.ingest.config.Keys;
import dev.joulebook.model.BadInputException;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A server's own power reading, through {@code ipmitool dcmi}. Its average spans an unknown time,
 * and is ignored.
 */
final class Ipmi extends SingleMeter {
  private static final Pattern WATTS =
      Pattern.compile("Instantaneous power reading:\\s*(\\d{1,9})\\s*Watts");
  private static final Pattern ACTIVE = Pattern.compile("Power reading state is:\\s*activated");

  private static final List<String> PRIVILEGES = List.of("USER", "OPERATOR", "ADMINISTRATOR");

  private final List<String> login = new ArrayList<>();
  private final String program;
  private final @Nullable String password;

  /** The levels to ask a remote BMC for, in turn; once one has worked, only that. */
  private List<String> privileges;

  private final Duration timeout;

  Ipmi(SourceConfig entry, String name) {
    super(entry, name);
    program = requireNonNullElse(entry.program(), "ipmitool");
    String address = entry.address();
    String username = requireNonNullElse(entry.username(), "admin");
    password = entry.password();
    if (address != null) {
      login.addAll(List.of("-I", "lanplus", "-H", address, "-U", username, "-E"));
    } else {
      Keys.refuse("privilege", entry.privilege());
    }
    String privilege = entry.privilege();
    privileges = privilege == null ? PRIVILEGES : List.of(privilege.toUpperCase(Locale.ROOT));
    if (!PRIVILEGES.containsAll(privileges)) {
      throw new BadInputException("privilege must be user, operator or administrator");
    }
    timeout = entry.timeout(10);
  }

  @Override
  public List<Reading> read() throws DeviceException, InterruptedException {
    String reply = login.isEmpty() ? run(List.of()) : askRemote();
    Matcher watts = WATTS.matcher(reply);
    if (!watts.find()) {
      throw new DeviceException(
          "ipmitool gave no power reading; try `ipmitool dcmi power reading` as this user");
    }
    if (!ACTIVE.matcher(reply).find()) {
      throw new DeviceException(
          "the BMC's power reading is not activated; switch it on in the BMC");
    }
    return reading(Double.valueOf(watts.group(1)), null, 0);
  }

  /**
   * Left alone, ipmitool asks for an administrator's session, which a read-only account is refused.
   * Most BMCs give the reading to a user, but some only to an operator.
   */
  private String askRemote() throws DeviceException, InterruptedException {
    String problem =
        "ipmitool cannot log in to the BMC; check address, username, the password and privilege";
    for (String privilege : privileges) {
      List<String> options = new ArrayList<>(login);
      options.addAll(List.of("-L", privilege));
      String reply = run(options);
      if (WATTS.matcher(reply).find()) {
        privileges = List.of(privilege);
        return reply;
      }
      // More tries with a wrong password would only lock the account sooner.
      if (reply.contains("Unable to establish")) {
        break;
      }
      problem =
          "the BMC gives no power reading at the privilege %s; check that it has DCMI, and the account's role"
              .formatted(privilege);
    }
    throw new DeviceException(problem, Duration.ofMinutes(1));
  }

  private String run(List<String> options) throws DeviceException, InterruptedException {
    List<String> words = new ArrayList<>(List.of(program));
    words.addAll(options);
    words.addAll(List.of("dcmi", "power", "reading"));
    ProcessBuilder command = new ProcessBuilder(words).redirectErrorStream(true);
    if (password != null) {
      // In the environment, where other users cannot read it as they can a command line.
      command.environment().put("IPMI_PASSWORD", password);
    }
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
      throw new DeviceException(program + " cannot be run; install ipmitool, or set program");
    } finally {
      if (process != null) {
        process.destroyForcibly();
      }
    }
  }
}
