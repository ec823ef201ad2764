package dev.pretile.processor.internal.solver.order;

/** An order of a piece with its costs, which count in the order given; lower is better. */
record Scored(int[] order, long priority, long ties, long peak, long sum) {
  static Scored of(Piece piece, int[] order) {
    long[] live = piece.liveBytes(order);
    long priority = 0;
    long ties = 0;
    long peak = 0;
    long sum = 0;
    for (int step = 0; step < order.length; step++) {
      priority += piece.rank[order[step]] * step;
      ties += piece.tension[order[step]] * step;
      peak = Math.max(peak, live[step]);
      sum += live[step];
    }
    return new Scored(order, priority, ties, peak, sum);
  }

  /** Returns the better order, or this one if they are equal. */
  Scored orBetter(Scored other) {
    int comparison = Long.compare(priority, other.priority);
    if (comparison == 0) {
      comparison = Long.compare(ties, other.ties);
    }
    if (comparison == 0) {
      comparison = Long.compare(peak, other.peak);
    }
    if (comparison == 0) {
      comparison = Long.compare(sum, other.sum);
    }
    return comparison <= 0 ? this : other;
  }
}
