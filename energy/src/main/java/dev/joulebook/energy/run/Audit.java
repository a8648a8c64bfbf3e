package dev.joulebook.energy.run;

import dev.joulebook.energy.common.Ratios;
import dev.joulebook.model.event.ReportedFigure;
import dev.joulebook.model.result.BoundaryEnergy;
import dev.joulebook.model.result.FigureCheck;
import dev.joulebook.model.result.Latency;
import dev.joulebook.model.result.OperatingPoint;
import dev.joulebook.model.table.Column;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Puts another tool's figures beside ours. */
public final class Audit {
  private static final double SAME = 5e-4;

  private Audit() {}

  /** {@code trimmed} says that our figures leave out the run's start, which the tool's do not. */
  public static List<FigureCheck> check(
      List<ReportedFigure> reported,
      OperatingPoint point,
      List<BoundaryEnergy> energy,
      boolean trimmed) {
    Map<String, Double> ours = new HashMap<>();
    if (!reported.isEmpty()) {
      collect("", point, ours);
      derive(point, ours);
      energy.forEach(boundary -> collect(boundary.boundary() + ".", boundary, ours));
    }
    return reported.stream()
        .map(
            figure -> {
              Double recomputed = ours.get(figure.name());
              return new FigureCheck(
                  figure.name(),
                  figure.reported(),
                  recomputed,
                  trimmed && recomputed != null
                      ? "Ours leaves out the start of the run (skip_first_s)."
                      : explain(figure, recomputed, isCopied(figure, point)));
            })
        .toList();
  }

  /** Figures that tools give, and that follow from ours. */
  private static void derive(OperatingPoint point, Map<String, Double> ours) {
    Long attempts = point.attempts();
    Long ok = point.okRequests();
    Double rate = Ratios.per(ok, point.durationS());
    if (rate != null) {
      ours.put("requests_per_s", rate);
    }
    if (attempts != null && ok != null) {
      ours.put("failed_requests", (double) (attempts - ok));
    }
  }

  /** Without requests there is nothing to check a tool by, so agreement would prove nothing. */
  private static boolean isCopied(ReportedFigure figure, OperatingPoint point) {
    return point.meanConcurrency() == null && !figure.name().contains(".");
  }

  private static String explain(ReportedFigure figure, @Nullable Double ours, boolean copied) {
    String reason = figure.explanation() == null ? "" : " " + figure.explanation();
    if (ours == null) {
      return "We have no such figure for this run." + reason;
    }
    double difference = ours - figure.reported();
    if (Math.abs(difference) <= SAME * Math.abs(figure.reported())) {
      if (copied) {
        return reason.isEmpty()
            ? "Agrees, as ours is taken from the tool's totals."
            : "Ours is taken from the tool's totals." + reason;
      }
      return "Agrees to 0.05%.";
    }
    String size =
        figure.reported() == 0
            ? ""
            : Ratios.percent(Math.abs(difference / figure.reported())) + " ";
    return "Ours is " + size + (difference > 0 ? "higher." : "lower.") + reason;
  }

  /** Every number of a result, under its name in the views. */
  private static void collect(String prefix, Object record, Map<String, Double> figures) {
    for (Column column : Column.of(record.getClass())) {
      Object value = column.valueIn(record);
      if (value instanceof Number number) {
        figures.put(prefix + column.name(), number.doubleValue());
      } else if (value instanceof Latency latency) {
        collect(column.name() + "_", latency, figures);
      }
    }
  }
}
