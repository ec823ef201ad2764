package dev.pretile.processor.internal.solver.tiles;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * A box of a contraction's work, by its extent along each axis: groups, batch, output channels,
 * input channels, and then the field and the kernel of each spatial axis in turn.
 */
public final class Block {
  public static final int GROUPS = 0;
  public static final int BATCH = 1;
  public static final int OUT = 2;
  public static final int IN = 3;
  private static final int FIRST_SPATIAL = 4;

  private final int[] extents;
  private final long rows;
  private final long taps;

  /** Keeps the array, which the caller must not change. */
  Block(int[] extents) {
    this.extents = extents;
    long positions = extents[BATCH];
    long kernelPositions = 1;
    for (int axis = FIRST_SPATIAL; axis < extents.length; axis += 2) {
      positions *= extents[axis];
      kernelPositions *= extents[axis + 1];
    }
    this.rows = positions;
    this.taps = kernelPositions;
  }

  public static int fieldAxis(int spatialAxis) {
    return FIRST_SPATIAL + 2 * spatialAxis;
  }

  public static int kernelAxis(int spatialAxis) {
    return fieldAxis(spatialAxis) + 1;
  }

  /** Whether the axis is summed over, so that tiles which split it each hold a partial sum. */
  public static boolean isSummed(int axis) {
    return axis >= IN && axis % 2 == 1;
  }

  public int spatialAxes() {
    return (extents.length - FIRST_SPATIAL) / 2;
  }

  public int extent(int axis) {
    return extents[axis];
  }

  public int[] toArray() {
    return extents.clone();
  }

  Block with(int axis, int extent) {
    int[] changed = extents.clone();
    changed[axis] = extent;
    return new Block(changed);
  }

  /** The extents that both blocks have room for. */
  Block intersect(Block other) {
    int[] common = new int[extents.length];
    for (int axis = 0; axis < common.length; axis++) {
      common[axis] = Math.min(extents[axis], other.extents[axis]);
    }
    return new Block(common);
  }

  /** Batch times field positions. */
  long rows() {
    return rows;
  }

  /** Kernel positions. */
  long taps() {
    return taps;
  }

  /** The terms in each sum. */
  long depth() {
    return taps * extents[IN];
  }

  /** The sums that the block computes. */
  public long results() {
    return rows * extents[GROUPS] * extents[OUT];
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Block block && Arrays.equals(extents, block.extents);
  }

  @Override
  public int hashCode() {
    return Arrays.hashCode(extents);
  }

  @Override
  public String toString() {
    return Arrays.toString(extents);
  }
}
