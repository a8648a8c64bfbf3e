package dev.joulebook.energy.service;

/**
 * Rounds amounts to a binary fraction. Doubles of that kind add up exactly to over eight billion, so
 * a sum does not depend on the order of its terms, or on how they were spread over tasks.
 */
final class FixedPoint {
  private static final double STEPS = 1 << 20;

  private FixedPoint() {}

  static double nearest(double amount) {
    return Math.rint(amount * STEPS) / STEPS;
  }

  /** Never 0, however small the amount. */
  static double positive(double amount) {
    return Math.max(1 / STEPS, nearest(amount));
  }
}
