package dev.joulebook.dashboards.labels;

import dev.joulebook.model.Fields;
import dev.joulebook.model.Json;
import dev.joulebook.model.contract.Params;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** For a list of runs: each one's load, and how its configuration differs from the others'. */
public final class RunLabels {
  /** The columns of {@code runs} that a row needs, besides {@code run}. */
  public static final List<String> COLUMNS =
      List.of(
          "load",
          "concurrency",
          "rate_per_s",
          "accelerator",
          "accelerators",
          "system",
          "engine",
          "precision",
          "config",
          "power_cap_watts",
          "cache_state",
          "params");

  private final Map<String, String> loads = new HashMap<>();
  private final Map<String, Map<String, Fact>> settings = new HashMap<>();
  private final Contrast<Map<String, Fact>> contrast;

  public RunLabels(List<Fields> runs) {
    Setups setups = new Setups(null);
    Map<Map<String, Fact>, Map<String, Fact>> distinct = new LinkedHashMap<>();
    for (Fields run : runs) {
      Map<String, Fact> facts = setups.facts(setup(run));
      Fact load = facts.getOrDefault(Setups.LEVEL, facts.get("load"));
      facts.keySet().removeAll(Set.of(Setups.LEVEL, "load"));
      loads.put(name(run), load == null ? "" : load.brief());
      settings.put(name(run), facts);
      distinct.put(facts, facts);
    }
    contrast = new Contrast<>(distinct, ", ");
  }

  /** Such as "concurrency 64", "2/s" or "offline"; empty if the run does not say. */
  public String load(Fields run) {
    return loads.getOrDefault(name(run), "");
  }

  /** Empty if it has only what is {@link #shared}; "..." ends one that differs in more. */
  public String configuration(Fields run) {
    Map<String, Fact> own = settings.getOrDefault(name(run), Map.of());
    return own.equals(contrast.shared())
        ? ""
        : contrast.label(own) + (contrast.rest(own).isEmpty() ? "" : ", ...");
  }

  /** The configuration that all have; may be empty. */
  public String shared() {
    return Fact.some(contrast.shared().values(), 12);
  }

  private static String name(Fields run) {
    return Objects.toString(run.raw("run"), "");
  }

  private static String setup(Fields run) {
    Map<String, @Nullable Object> keys = new HashMap<>();
    COLUMNS.forEach(column -> keys.put(column, run.raw(column)));
    if (keys.remove("params") instanceof Map<?, ?> params) {
      params.forEach(
          (name, value) ->
              keys.put(
                  (Params.takenNames().contains(name.toString()) ? Params.PREFIX : "") + name,
                  value));
    }
    return Json.write(keys);
  }
}
