package dev.pretile.processor.internal.solver.tiles;

import java.util.List;

/** Our estimate beside a published figure. */
record Comparison(Measurement published, long estimate) {

  double ratio() {
    return (double) estimate / published.cycles();
  }

  double error() {
    return Math.abs(ratio() - 1);
  }

  /** The error that this share of the comparisons does not exceed. */
  static double quantile(List<Comparison> comparisons, double share) {
    double[] errors = comparisons.stream().mapToDouble(Comparison::error).sorted().toArray();
    return errors[(int) Math.ceil(share * errors.length) - 1];
  }
}
