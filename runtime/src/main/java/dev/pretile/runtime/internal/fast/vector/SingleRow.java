package dev.pretile.runtime.internal.fast.vector;

import dev.pretile.runtime.internal.fast.routine.Layout;
import dev.pretile.runtime.internal.fast.routine.Matrix;
import dev.pretile.runtime.internal.fast.routine.Product;

/** A product with one row, which reads each element of the right operand once, where it lies. */
final class SingleRow {
  private static final int PANEL = Lanes.PANEL;

  private SingleRow() {}

  /** Returns false, having done nothing, if the right operand needs packing after all. */
  static boolean multiply(Product product, int columns, int depth) {
    Matrix right = product.right;
    if (right.packed() instanceof float[] panels) {
      packed(product, panels, columns, depth);
      return true;
    }
    if (columns < PANEL || !right.layout().hasContiguousRows()) {
      return false;
    }
    int[] offsets = rowOffsets(product, depth);
    float[] a = product.left.data();
    int aAt = product.left.index(0, 0);
    int bAt = right.index(0, 0) - offsets[0];
    float[] c = product.result.data();
    int cAt = product.result.index(0, 0);
    // The last panels move back to end with the row, and repeat some columns.
    for (int column = 0; column < columns; column += 2 * PANEL) {
      int first = Math.min(column, columns - PANEL);
      int next = Math.min(column + PANEL, columns - PANEL);
      Rows.oneRow(
          a,
          aAt,
          right.data(),
          bAt + first,
          bAt + next,
          offsets,
          c,
          cAt + first,
          cAt + next,
          depth);
    }
    return true;
  }

  private static void packed(Product product, float[] panels, int columns, int depth) {
    int[] offsets = product.multiples(PANEL, depth);
    float[] a = product.left.data();
    int aAt = product.left.index(0, 0);
    int padded = Tiles.padded(depth);
    int bAt = product.right.firstColumn() * padded;
    boolean whole = columns % PANEL == 0;
    float[] c = whole ? product.result.data() : product.resultSpace.atLeast(columns + PANEL);
    int cAt = whole ? product.result.index(0, 0) : 0;
    for (int column = 0; column < columns; column += 2 * PANEL) {
      int next = column + PANEL < columns ? column + PANEL : column;
      Rows.oneRow(
          a,
          aAt,
          panels,
          bAt + column * padded,
          bAt + next * padded,
          offsets,
          c,
          cAt + column,
          cAt + next,
          depth);
    }
    if (!whole) {
      System.arraycopy(c, 0, product.result.data(), product.result.index(0, 0), columns);
    }
  }

  /** The offsets of the right operand's rows, of which the first must be its first. */
  static int[] rowOffsets(Product product, int depth) {
    Layout layout = product.right.layout();
    int[] table = layout.rowOffsets();
    return table != null ? table : product.multiples(layout.rowStride(), depth);
  }
}
