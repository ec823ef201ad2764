package dev.pretile.processor.internal.solver.tiles;

import static dev.pretile.processor.internal.solver.tiles.Whole.ceilDiv;

/**
 * How a contraction is cut up. Each tile takes one block of the grid that covers the whole, and
 * works through it in {@code serialCount} turns along {@code serialAxis}.
 *
 * @param tiles the blocks in the grid
 * @param partials the tiles that each hold a partial sum of the same results
 */
public record Split(Block block, int tiles, int partials, int serialAxis, int serialCount) {

  /** The part of the block that one turn covers. */
  public Block turn() {
    return serialCount == 1
        ? block
        : block.with(serialAxis, ceilDiv(block.extent(serialAxis), serialCount));
  }

  Split inTurns(int axis, int count) {
    return new Split(block, tiles, partials, axis, count);
  }

  /** How often a tile receives input. An operand that the turns do not cut stays on the tile. */
  public int inputDeliveries() {
    return serialAxis == Block.OUT ? 1 : serialCount;
  }

  public int kernelDeliveries() {
    return serialAxis == Block.OUT || Block.isSummed(serialAxis) ? serialCount : 1;
  }

  /** How often partial sums are complete. Turns along a summed axis add to the same ones. */
  public int reductions() {
    return Block.isSummed(serialAxis) ? 1 : serialCount;
  }
}
