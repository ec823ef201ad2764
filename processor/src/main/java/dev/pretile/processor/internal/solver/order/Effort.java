package dev.pretile.processor.internal.solver.order;

/** A budget of counted work, which stands in for time so that results are reproducible. */
final class Effort {
  private long left;

  Effort(long work) {
    left = work;
  }

  void spend(long work) {
    left -= work;
  }

  boolean remains() {
    return left > 0;
  }

  long left() {
    return left;
  }
}
