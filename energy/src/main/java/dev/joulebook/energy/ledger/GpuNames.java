package dev.joulebook.energy.ledger;

import dev.joulebook.model.event.GpuUuid;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Tells which of a host's GPU meters a name means, whether it is an index, a UUID or the meter's
 * own.
 */
final class GpuNames {
  private static final Pattern INDEX = Pattern.compile("(?i)(?:gpu|nvidia)?[-_ :]?(\\d{1,3})");

  private final Map<String, String> canonical = new HashMap<>();
  private final Map<String, Integer> meters = new HashMap<>();
  private final int count;
  private boolean allIndexed = true;
  private boolean allUuids = true;

  GpuNames(List<String> names, List<Integer> indexes) {
    count = names.size();
    for (int meter = 0; meter < count; meter++) {
      String name = canonical(names.get(meter));
      meters.putIfAbsent(name, meter);
      if (indexes.get(meter) >= 0) {
        meters.putIfAbsent(indexes.get(meter).toString(), meter);
      }
      allIndexed &= indexes.get(meter) >= 0 || isIndex(name);
      allUuids &= GpuUuid.matches(name);
    }
  }

  int meterCount() {
    return count;
  }

  /** The same for every spelling of an index, and of a UUID. */
  String canonical(String name) {
    return canonical.computeIfAbsent(
        name,
        given -> {
          Matcher index = INDEX.matcher(given);
          if (index.matches()) {
            return Integer.valueOf(index.group(1)).toString();
          }
          return GpuUuid.matches(given) ? given.toLowerCase(Locale.ROOT) : given;
        });
  }

  /** The place of its meter, or null. */
  @Nullable Integer meter(String name) {
    return meters.get(canonical(name));
  }

  /** Whether a name that no meter has could still be a metered GPU, under another kind of name. */
  boolean mayBeMetered(String name) {
    return isIndex(canonical(name)) ? !allIndexed : GpuUuid.matches(name) && !allUuids;
  }

  private static boolean isIndex(String canonical) {
    return INDEX.matcher(canonical).matches();
  }
}
