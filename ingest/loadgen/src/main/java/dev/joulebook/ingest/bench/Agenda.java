package dev.joulebook.ingest.bench;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** The points of one block that are still to be measured. A search adds to them as it goes. */
final class Agenda {
  private final Experiment experiment;
  private final EarlierRuns earlier;
  private final LoadSearch search;
  private final Deque<Point> points = new ArrayDeque<>();
  private final List<EarlierRuns.Run> passedOver = new ArrayList<>();
  private @Nullable String conclusion;

  Agenda(Experiment experiment, List<Point> block, EarlierRuns earlier) {
    this.experiment = experiment;
    this.earlier = earlier;
    search = new LoadSearch(experiment.load == LoadModel.CLOSED, experiment.ceiling);
    block.forEach(this::add);
  }

  /** It stays the next until it is {@link #done}. */
  Optional<Point> next() {
    return Optional.ofNullable(points.peek());
  }

  void done(BooleanSupplier meetsSlo) {
    follow(points.remove(), meetsSlo);
  }

  /** The stored runs that have taken the place of points. */
  List<EarlierRuns.Run> passedOver() {
    return passedOver;
  }

  /** What the search has found. */
  Optional<String> conclusion() {
    return Optional.ofNullable(conclusion);
  }

  private void add(Point point) {
    earlier
        .measured(experiment, point)
        .ifPresentOrElse(
            run -> {
              passedOver.add(run);
              follow(point, run::meetsSlo);
            },
            () -> points.add(point));
  }

  private void follow(Point point, BooleanSupplier meetsSlo) {
    if (experiment.findMax) {
      Optional<Double> level = search.after(point.level(), meetsSlo.getAsBoolean());
      conclusion = search.conclusion(experiment::describe);
      level.ifPresent(next -> add(experiment.point(next, 1, point.configuration())));
    }
  }
}
