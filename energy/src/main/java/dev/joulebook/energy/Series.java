package dev.joulebook.energy;

import dev.joulebook.model.Fingerprint;
import dev.joulebook.model.event.PowerSample;
import dev.joulebook.model.event.Readings;
import java.util.Arrays;
import java.util.List;

/** The valid readings of one quantity from one source, in time order. */
record Series(boolean counter, long[] times, double[] values) {
  static Series ofWatts(List<PowerSample> inOrder) {
    return valid(false, inOrder);
  }

  /** Drops lone dips, and dates a repeated value by its first appearance. */
  static Series ofCounter(List<PowerSample> inOrder) {
    Series raw = valid(true, inOrder);
    long[] times = new long[raw.size()];
    double[] values = new double[raw.size()];
    int size = 0;
    for (int i = 0; i < raw.size(); i++) {
      double value = raw.values[i];
      if (size > 0) {
        double level = values[size - 1];
        boolean dip = value < level && i + 1 < raw.size() && raw.values[i + 1] >= level;
        if (dip || value == level) {
          continue;
        }
      }
      times[size] = raw.times[i];
      values[size++] = value;
    }
    return new Series(true, Arrays.copyOf(times, size), Arrays.copyOf(values, size));
  }

  int size() {
    return times.length;
  }

  /** The readings inside the window, and the nearest one beyond each edge. */
  Series around(Window window) {
    int from = 0;
    while (from + 1 < size() && times[from + 1] <= window.start()) {
      from++;
    }
    int to = from;
    while (to < size() && times[to] < window.end()) {
      to++;
    }
    to = Math.min(to + 1, size());
    return new Series(
        counter, Arrays.copyOfRange(times, from, to), Arrays.copyOfRange(values, from, to));
  }

  /** Whether later readings can no longer change anything up to {@code end}. */
  boolean isClosedAt(long end) {
    int last = size() - 1;
    // A fall may yet turn out to be a lone dip.
    return last >= 0
        && times[last] >= end
        && !(counter && last > 0 && values[last] < values[last - 1]);
  }

  void addTo(Fingerprint digest) {
    digest.add(size());
    for (int i = 0; i < size(); i++) {
      digest.add(times[i]).add(Double.doubleToLongBits(values[i]));
    }
  }

  private static Series valid(boolean counter, List<PowerSample> inOrder) {
    long[] times = new long[inOrder.size()];
    double[] values = new double[inOrder.size()];
    int size = 0;
    for (PowerSample sample : inOrder) {
      Double value = counter ? sample.joulesTotal() : sample.watts();
      if (value != null && Readings.isValid(value)) {
        times[size] = sample.sampledAt();
        values[size++] = value;
      }
    }
    return new Series(counter, Arrays.copyOf(times, size), Arrays.copyOf(values, size));
  }
}
