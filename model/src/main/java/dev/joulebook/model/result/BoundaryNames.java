package dev.joulebook.model.result;

import dev.joulebook.model.event.Boundary;
import java.util.List;
import java.util.stream.Stream;

/** The boundaries that a result can have: those of meters, and those derived from the wall's. */
public final class BoundaryNames {
  public static final String WALL_ALLOCATED = "wall_allocated";
  public static final String FACILITY = "facility";
  public static final String FACILITY_ALLOCATED = "facility_allocated";

  /** Those that a meter stands behind, rather than a factor, from the outside in. */
  public static final List<String> METERED =
      Stream.concat(
              Stream.of(Boundary.WALL.label(), WALL_ALLOCATED), Boundary.insideWall().stream())
          .toList();

  /** From the outside in. */
  public static final List<String> ALL =
      Stream.concat(Stream.of(FACILITY, FACILITY_ALLOCATED), METERED.stream()).toList();

  private BoundaryNames() {}
}
