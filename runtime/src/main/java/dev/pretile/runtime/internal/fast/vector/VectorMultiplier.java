package dev.pretile.runtime.internal.fast.vector;

import dev.pretile.runtime.internal.fast.routine.Layout;
import dev.pretile.runtime.internal.fast.routine.Matrix;
import dev.pretile.runtime.internal.fast.routine.Multiplier;
import dev.pretile.runtime.internal.fast.routine.Product;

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

  @Override
  public void weighRows(
      float[] weights,
      int weightsAt,
      float[] x,
      int xAt,
      Layout rows,
      float[] y,
      int yAt,
      int columns,
      int depth,
      Product space) {
    int[] offsets = rows.rowOffsets();
    if (offsets == null || columns < 2 * PANEL) {
      Multiplier.super.weighRows(weights, weightsAt, x, xAt, rows, y, yAt, columns, depth, space);
    } else {
      Tiles.longRow(weights, weightsAt, x, xAt, offsets, y, yAt, columns, depth);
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
    if (right.layout().hasContiguousRows()
        && (width == PANEL || hasRoom(right, offsets, k, count, column))) {
      Tiles.packPanel(
          right.data(), right.index(0, column) - offsets[0], offsets, k, count, panel, 0);
    } else {

      right.copyTo(k, column, count, width, panel, 0, PANEL);
    }
    return panel;
  }

  /** Whether a whole panel lies inside the array. The lanes beyond the matrix are thrown away. */
  private static boolean hasRoom(Matrix right, int[] offsets, int k, int count, int column) {
    int last = offsets[k];
    for (int i = k + 1; i < k + count; i++) {
      last = Math.max(last, offsets[i]);
    }
    return right.index(0, column) - offsets[0] + last <= right.data().length - PANEL;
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
    int tall = Lanes.MANY_REGISTERS ? Math.min(rows, (rows + 3) & -8) : 0;
    if (tall > 0) {
      Tiles.eightRows(a, aAt, aStride, b, bAt, c, cAt, cStride, tall, depth, resume);
    }
    if (tall < rows) {
      Tiles.fourRows(
          a,
          aAt + tall * aStride,
          aStride,
          b,
          bAt,
          c,
          cAt + tall * cStride,
          cStride,
          rows - tall,
          depth,
          resume);
    }
  }
}
