package dev.pretile.processor.internal.solver.order;

import java.util.List;

/** An order, or the reason that there is none. */
public sealed interface OrderResult {
  /**
   * A valid order.
   *
   * @param ops every op once, first to last
   * @param peak the most bytes live at one step
   * @param lowerBound no order that serves the priorities and ties best has a lower peak
   */
  record Order(List<Integer> ops, long peak, long lowerBound) implements OrderResult {
    /** Whether the peak is proved to be the lowest. */
    public boolean optimal() {
      return peak == lowerBound;
    }
  }

  /**
   * Constraints that contradict each other.
   *
   * @param cycles one for each strongly connected component; each op must run before the next, and
   *     the last before the first
   */
  record Contradiction(List<List<Integer>> cycles) implements OrderResult {}
}
