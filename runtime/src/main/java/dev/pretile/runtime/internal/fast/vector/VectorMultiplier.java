package dev.pretile.runtime.internal.fast.vector;

import dev.pretile.runtime.internal.fast.routine.Matrix;
import dev.pretile.runtime.internal.fast.routine.Multiplier;
import dev.pretile.runtime.internal.fast.routine.Product;
import java.util.Arrays;

/** Cuts a product into blocks that fit the caches, and those into register tiles. */
final class VectorMultiplier implements Multiplier {
  private static final int PANEL = Lanes.PANEL;

  /** A panel of this depth stays in the first-level cache while rows stream past it. */
  private static final int BLOCK_DEPTH = 384;

  /** This much of the left operand stays in the second-level cache while panels stream past it. */
  private static final int BLOCK_ELEMENTS = 128 * BLOCK_DEPTH;

  private static final int TILE_ROWS = 8;

  @Override
  public String packing() {
    return "panels";
  }

  @Override
  public Object pack(Matrix right, int depth, int columns) {
    float[] panels = new float[Math.multiplyExact((columns + PANEL - 1) / PANEL * PANEL, depth)];
    for (int column = 0; column < columns; column += PANEL) {
      right.copyTo(
          0, column, depth, Math.min(PANEL, columns - column), panels, column * depth, PANEL);
    }
    return panels;
  }

  @Override
  public void multiply(Product product, int rows, int columns, int depth) {
    if (rows == 1
        && product.left.layout().hasContiguousRows()
        && SingleRow.multiply(product, columns, depth)) {
      return;
    }
    int blockDepth = evenShare(depth, BLOCK_DEPTH, 2);
    int blockRows = evenShare(rows, BLOCK_ELEMENTS / blockDepth, TILE_ROWS);
    int[] offsets = SingleRow.rowOffsets(product, depth);
    for (int row = 0; row < rows; row += blockRows) {
      for (int k = 0; k < depth; k += blockDepth) {
        block(
            product,
            offsets,
            row,
            Math.min(blockRows, rows - row),
            columns,
            k,
            Math.min(blockDepth, depth - k),
            depth);
      }
    }
  }

  /** The size of the fewest equal parts of about {@code most}, as a multiple of {@code unit}. */
  private static int evenShare(int total, int most, int unit) {
    if (total <= most) {
      return total;
    }
    int parts = (total + most - 1) / most;
    return ((total + parts - 1) / parts + unit - 1) / unit * unit;
  }

  private static void block(
      Product product, int[] offsets, int row, int rows, int columns, int k, int count, int depth) {
    Matrix left = product.left;
    Matrix result = product.result;
    boolean direct = left.layout().isRowMajor();
    float[] a = direct ? left.data() : product.leftSpace.atLeast(rows * count);
    int aAt = direct ? left.index(row, k) : 0;
    int aStride = direct ? left.layout().rowStride() : count;
    if (!direct) {
      left.copyTo(row, k, rows, count, a, 0, count);
    }
    float[] packed = (float[]) product.right.packed();
    for (int column = 0; column < columns; column += PANEL) {
      int width = Math.min(PANEL, columns - column);
      float[] b = packed != null ? packed : packPanel(product, offsets, k, count, column, width);
      int bAt = packed != null ? (product.right.firstColumn() + column) * depth + k * PANEL : 0;
      if (width == PANEL) {
        strip(
            a,
            aAt,
            aStride,
            b,
            bAt,
            result.data(),
            result.index(row, column),
            result.layout().rowStride(),
            rows,
            count,
            k > 0);
      } else {
        float[] edge = product.resultSpace.atLeast(rows * PANEL);
        if (k > 0) {
          result.copyTo(row, column, rows, width, edge, 0, PANEL);
        }
        strip(a, aAt, aStride, b, bAt, edge, 0, PANEL, rows, count, k > 0);
        for (int i = 0; i < rows; i++) {
          System.arraycopy(edge, i * PANEL, result.data(), result.index(row + i, column), width);
        }
      }
    }
  }

  private static float[] packPanel(
      Product product, int[] offsets, int k, int count, int column, int width) {
    float[] panel = product.rightSpace.atLeast(count * PANEL);
    Matrix right = product.right;
    if (width == PANEL && right.layout().hasContiguousRows()) {
      Tiles.packPanel(
          right.data(), right.index(0, column) - offsets[0], offsets, k, count, panel, 0);
    } else {
      if (width < PANEL) {
        // Stale subnormal values in the unused lanes would slow every product down.
        Arrays.fill(panel, 0, count * PANEL, 0);
      }
      right.copyTo(k, column, count, width, panel, 0, PANEL);
    }
    return panel;
  }

  private static void strip(
      float[] a,
      int aAt,
      int aStride,
      float[] b,
      int bAt,
      float[] c,
      int cAt,
      int cStride,
      int rows,
      int depth,
      boolean resume) {
    int row = 0;
    for (; Lanes.MANY_REGISTERS && rows - row > 4; row += 8) {
      Tiles.eightRows(
          a,
          aAt + row * aStride,
          aStride,
          b,
          bAt,
          c,
          cAt + row * cStride,
          cStride,
          rows - row,
          depth,
          resume);
    }
    for (; row < rows; row += 4) {
      Tiles.fourRows(
          a,
          aAt + row * aStride,
          aStride,
          b,
          bAt,
          c,
          cAt + row * cStride,
          cStride,
          rows - row,
          depth,
          resume);
    }
  }
}
