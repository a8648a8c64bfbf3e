package dev.joulebook.warehouse.calibration;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;

/** One formula for watts, fitted to observations and tried on some that it has not seen. */
final class Regression {
  /** How observations are held out, and whether neighbours share their errors. */
  enum Sampling {
    MINUTES,
    RUNS
  }

  private static final int FOLDS = 5;
  private static final int LONGEST_BLOCK = 10;

  /** No meter is better, however well a few readings happen to fit. */
  private static final double LEAST_ERROR = 0.005;

  private static final double MOST_CORRELATION = 0.95;

  private final List<Observation> all;
  private final Function<Observation, double[]> terms;
  private final Sampling sampling;
  private final LeastSquares fit;

  /** {@code terms} must be linear in the observation's figures. */
  Regression(List<Observation> all, Sampling sampling, Function<Observation, double[]> terms) {
    this.all = all;
    this.terms = terms;
    this.sampling = sampling;
    fit = fitTo(all);
  }

  double watts(Observation work) {
    return fit.at(terms.apply(work));
  }

  /** Half the width of the 95% interval of {@link #watts}. */
  double doubt(Observation work) {
    double[] errors = all.stream().mapToDouble(each -> each.watts() - watts(each)).toArray();
    double squares = Arrays.stream(errors).map(error -> error * error).sum();
    int freedom = Math.max(1, errors.length - terms.apply(work).length);
    // Close to Student's t, which is 12.7 with one degree of freedom and 2 with many.
    double margin = (2 + 10.7 / freedom / freedom) * Math.sqrt(squares / freedom);
    if (sampling == Sampling.MINUTES && squares > 0) {
      // Minutes that err together tell less than as many separate ones.
      double together =
          IntStream.range(1, errors.length).mapToDouble(i -> errors[i] * errors[i - 1]).sum();
      double correlation = Math.max(0, Math.min(MOST_CORRELATION, together / squares));
      margin *= Math.sqrt((1 + correlation) / (1 - correlation));
    }
    return Math.max(margin, 2 * LEAST_ERROR * Observation.mean(all).watts())
        * fit.spreadAt(terms.apply(work));
  }

  /**
   * The mean absolute error, as a share of the mean watts, of fits that did not see the
   * observation.
   */
  double heldOutError() {
    // Minutes go in blocks, since one is much like its neighbour.
    int block =
        sampling == Sampling.RUNS
            ? 1
            : Math.max(1, Math.min(LONGEST_BLOCK, all.size() / (2 * FOLDS)));
    int folds = sampling == Sampling.RUNS ? Math.min(all.size(), 4 * FOLDS) : FOLDS;
    double error = 0;
    for (int fold = 0; fold < folds; fold++) {
      List<Observation> seen = new ArrayList<>();
      List<Observation> heldOut = new ArrayList<>();
      for (int i = 0; i < all.size(); i++) {
        (i / block % folds == fold ? heldOut : seen).add(all.get(i));
      }
      LeastSquares partial = fitTo(seen);
      error +=
          heldOut.stream()
              .mapToDouble(each -> Math.abs(each.watts() - partial.at(terms.apply(each))))
              .sum();
    }
    return error / all.size() / Observation.mean(all).watts();
  }

  private LeastSquares fitTo(List<Observation> some) {
    return new LeastSquares(
        some.stream().map(terms).toArray(double[][]::new),
        some.stream().mapToDouble(Observation::watts).toArray());
  }
}
