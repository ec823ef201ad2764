package dev.pretile.processor.internal.solver.tiles;

/**
 * What a plan must respect.
 *
 * @param memoryShare the share of a tile's memory that temporary data should stay within. If no
 *     plan can, the share doubles until one does. Zero asks for the least memory.
 * @param multiStageReduction whether partial sums may be added up in several stages
 */
public record PlanOptions(double memoryShare, boolean multiStageReduction) {
  public static final PlanOptions DEFAULT = new PlanOptions(0.6, true);

  public PlanOptions {
    if (!(memoryShare >= 0 && memoryShare <= 1)) {
      throw new IllegalArgumentException("A share of memory is from 0 to 1, not " + memoryShare);
    }
  }

  public PlanOptions withMemoryShare(double share) {
    return new PlanOptions(share, multiStageReduction);
  }
}
