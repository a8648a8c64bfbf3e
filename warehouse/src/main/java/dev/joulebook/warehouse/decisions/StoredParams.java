package dev.joulebook.warehouse.decisions;

import dev.joulebook.model.contract.Params;
import dev.joulebook.warehouse.Database;
import dev.joulebook.warehouse.archive.StoredRuns;
import java.util.List;
import java.util.Optional;
import java.util.SortedSet;

/** The names of the params that any run has. */
public record StoredParams(SortedSet<String> names) {
  public static StoredParams in(Database database) {
    return new StoredParams(
        new StoredRuns(database)
            .texts("SELECT DISTINCT unnest(map_keys(params)) AS name FROM runs"));
  }

  /**
   * The param that is meant, with or without its prefix; else the only one but for case and
   * hyphens.
   */
  public Optional<String> find(String typed) {
    String name =
        typed.strip().startsWith(Params.PREFIX)
            ? typed.strip().substring(Params.PREFIX.length())
            : typed.strip();
    List<String> alike =
        names.stream()
            .filter(known -> known.replace('-', '_').equalsIgnoreCase(name.replace('-', '_')))
            .toList();
    return names.contains(name)
        ? Optional.of(name)
        : alike.stream().filter(only -> alike.size() == 1).findAny();
  }
}
