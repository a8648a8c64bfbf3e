package dev.joulebook.model.event;

import dev.joulebook.model.BadInputException;
import dev.joulebook.model.table.UnixNanos;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A pod or job was seen on hardware. Holds of one holder that overlap are the same thing seen
 * twice. Between two of one identity and version, the longer stands.
 *
 * @param validTo exclusive; equal to {@code validFrom} to withdraw the hold
 * @param gpus by index, UUID or the meter's name
 * @param accelerators how many it holds, of {@code gpus} if those are given; may be a fraction
 */
public record Hold(
    String host,
    String holder,
    @UnixNanos long validFrom,
    @UnixNanos long validTo,
    List<String> gpus,
    @Nullable Double accelerators,
    @Nullable String namespace,
    @Nullable String account,
    Map<String, String> labels,
    @Nullable String team,
    @Nullable String service,
    @Nullable String model,
    int version)
    implements FlatEvent {
  public Hold {
    LedgerFields.requireHoldLength(validFrom, validTo);
    LedgerFields.requireWithin("accelerators", accelerators, 0, Host.MOST_ACCELERATORS);
    if (gpus.isEmpty() && accelerators == null) {
      throw new BadInputException(
          BadInputException.Code.MISSING_FIELD, "gpus and accelerators are both missing; give one");
    }
    if (gpus.size() > Host.MOST_ACCELERATORS) {
      throw new BadInputException(
          "gpus lists more than a host can have; give a hold for each host");
    }
  }
}
