package dev.pretile.processor.internal.solver.tiles;

import java.util.List;

/**
 * How one contraction runs.
 *
 * @param fanIns the partial sums that each stage of the reduction adds; empty if there is none
 * @param tileBytes the temporary memory of the fullest tile
 */
public record ContractionPlan(
    Split split, Method method, List<Integer> fanIns, StageCosts cost, long tileBytes) {

  public int tiles() {
    return split.tiles();
  }

  public long cycles() {
    return cost.cycles();
  }
}
