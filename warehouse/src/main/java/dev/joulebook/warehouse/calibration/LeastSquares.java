package dev.joulebook.warehouse.calibration;

import java.util.Arrays;
import java.util.stream.IntStream;
import org.ojalgo.matrix.MatrixR064;
import org.ojalgo.matrix.store.RawStore;
import org.ojalgo.optimisation.Optimisation;
import org.ojalgo.optimisation.convex.ConvexSolver;

/** Non-negative least squares of a few columns, solved by ojAlgo on their normal equations. */
final class LeastSquares {
  /**
   * Keeps columns that repeat each other solvable; their coefficients then have a huge variance.
   */
  private static final double RIDGE = 1e-10;

  static {
    // Otherwise it prints an appeal on stdout, on hardware that it does not know.
    System.setProperty("shut.up.ojAlgo", "true");
  }

  private final double[] norms;
  private final MatrixR064 products;
  private final double[] coefficients;

  LeastSquares(double[][] rows, double[] values) {
    int size = rows[0].length;
    MatrixR064 given = MatrixR064.FACTORY.copy(RawStore.wrap(rows));
    MatrixR064 unscaled = given.transpose().multiply(given);
    norms = new double[size];
    Arrays.setAll(
        norms, i -> unscaled.doubleValue(i, i) > 0 ? Math.sqrt(unscaled.doubleValue(i, i)) : 1);
    // Tokens and accelerators differ by orders of magnitude, and the solver's tolerances are fixed.
    double[][] scaled = new double[size][size];
    for (int i = 0; i < size; i++) {
      for (int j = 0; j < size; j++) {
        scaled[i][j] = unscaled.doubleValue(i, j) / norms[i] / norms[j] + (i == j ? RIDGE : 0);
      }
    }
    products = MatrixR064.FACTORY.copy(RawStore.wrap(scaled));
    double length = Math.max(Double.MIN_NORMAL, Math.sqrt(dot(values, values)));
    MatrixR064 reach = given.transpose().multiply(MatrixR064.FACTORY.column(values));
    double[] linear = new double[size];
    Arrays.setAll(linear, i -> reach.doubleValue(i) / norms[i] / length);
    Optimisation.Result solved =
        ConvexSolver.newBuilder(products)
            .linear(linear)
            .inequalities(
                MatrixR064.FACTORY.makeIdentity(size).negate(),
                MatrixR064.FACTORY.column(new double[size]))
            .build()
            .solve();
    if (!solved.getState().isApproximate()) {
      throw new IllegalStateException("the least-squares solver failed: " + solved.getState());
    }
    coefficients = new double[size];
    Arrays.setAll(
        coefficients,
        i -> solved.doubleValue(i) < 1e-7 ? 0 : solved.doubleValue(i) * length / norms[i]);
  }

  /** A row's fitted value, or any other weighted sum of the coefficients. */
  double at(double[] row) {
    return dot(coefficients, row);
  }

  /** The standard error of {@link #at}, for values whose errors have a deviation of 1. */
  double spreadAt(double[] row) {
    double[] scaled = new double[row.length];
    Arrays.setAll(scaled, i -> row[i] / norms[i]);
    MatrixR064 column = MatrixR064.FACTORY.column(scaled);
    return Math.sqrt(Math.abs(column.dot(products.solve(column))));
  }

  private static double dot(double[] one, double[] other) {
    return IntStream.range(0, one.length).mapToDouble(i -> one[i] * other[i]).sum();
  }
}
