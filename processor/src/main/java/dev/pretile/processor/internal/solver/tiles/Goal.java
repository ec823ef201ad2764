package dev.pretile.processor.internal.solver.tiles;

import java.util.OptionalInt;

/** What a search minimises: first a penalty, and among equals a tie-break. */
sealed interface Goal {

  long penalty(ContractionPlan plan);

  long tieBreak(ContractionPlan plan);

  /** The least penalty of a plan that takes at least this many cycles. */
  long leastPenalty(long cycles);

  /** The serial count that a plan must have, if any. */
  default OptionalInt serialCount() {
    return OptionalInt.empty();
  }

  /** The fewest cycles, and then the least memory. */
  record Fastest() implements Goal {
    @Override
    public long penalty(ContractionPlan plan) {
      return plan.cycles();
    }

    @Override
    public long tieBreak(ContractionPlan plan) {
      return plan.tileBytes();
    }

    @Override
    public long leastPenalty(long cycles) {
      return cycles;
    }
  }

  /** The fewest tiles that finish within a number of cycles. */
  record FewestTiles(long cycleLimit) implements Goal {
    @Override
    public long penalty(ContractionPlan plan) {
      return leastPenalty(plan.cycles());
    }

    @Override
    public long tieBreak(ContractionPlan plan) {
      return plan.tiles();
    }

    @Override
    public long leastPenalty(long cycles) {
      return Math.max(0, cycles - cycleLimit);
    }
  }

  /**
   * The least delay to plans that run alongside and share a loop of {@code turns}.
   *
   * @param last whether no plan waits for tiles, so that saving memory matters more than tiles
   */
  record Alongside(StageCosts reference, int turns, boolean last) implements Goal {
    @Override
    public long penalty(ContractionPlan plan) {
      return plan.cost().excessOver(reference);
    }

    @Override
    public long tieBreak(ContractionPlan plan) {
      return last ? plan.tileBytes() : plan.tiles();
    }

    @Override
    public long leastPenalty(long cycles) {
      return Math.max(0, cycles - reference.cycles());
    }

    @Override
    public OptionalInt serialCount() {
      return OptionalInt.of(turns);
    }
  }
}
