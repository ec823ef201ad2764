package dev.pretile.runtime.internal.fast.vector;

import dev.pretile.runtime.internal.fast.routine.Layout;
import dev.pretile.runtime.internal.fast.routine.Matrix;
import dev.pretile.runtime.internal.fast.routine.Multiplier;
import dev.pretile.runtime.internal.fast.routine.Product;
import dev.pretile.runtime.internal.fast.routine.TileRun;
import java.util.Arrays;

/** Cuts a product into blocks that fit the caches. */
final class VectorMultiplier implements Multiplier {
  private static final int PANEL = Lanes.PANEL;

  /** A panel of this depth stays in the first-level cache, and these rows in the second. */
  private static final int PANEL_DEPTH = 384;

  private static final int PANEL_ROWS = 144;

  /**
   * A block that is packed during the call stays in the second-level cache, these rows in the
   * first.
   */
  private static final int BLOCK_DEPTH = 192;

  private static final int BLOCK_COLUMNS = 256;
  private static final int BLOCK_ROWS = 24;

  @Override
  public String packing() {
    return "panels";
  }

  /** An array for each panel, as G1 rounds a large array up to whole regions of the heap. */
  @Override
  public Object pack(Matrix right, int depth, int columns) {
    float[][] panels =
        new float[(columns + PANEL - 1) / PANEL][Math.multiplyExact(PANEL, Tiles.padded(depth))];
    for (int panel = 0; panel < panels.length; panel++) {
      right.copyTo(
          0,
          panel * PANEL,
          depth,
          Math.min(PANEL, columns - panel * PANEL),
          panels[panel],
          0,
          PANEL);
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
    if (product.right.packed() instanceof float[][] panels) {
      byPanels(product, panels, rows, columns, depth);
    } else {
      byRows(product, rows, columns, depth);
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
      Rows.longRow(weights, weightsAt, x, xAt, offsets, y, yAt, columns, depth);
    }
  }

  /** Reads weights once and in order, passing all rows by each panel. */
  private static void byPanels(
      Product product, float[][] panels, int rows, int columns, int depth) {
    TileRun run = product.tiles;
    int blockDepth = evenShare(depth, PANEL_DEPTH, Tiles.DEPTH_UNIT);
    int blockRows = evenShare(rows, PANEL_ROWS, Tiles.TALL);
    int first = product.right.firstColumn() / PANEL;
    for (int row = 0; row < rows; row += blockRows) {
      int height = Math.min(blockRows, rows - row);
      for (int k = 0; k < depth; k += blockDepth) {
        loadRows(product, row, height, k, Math.min(blockDepth, depth - k));
        for (int column = 0, panel = first; column < columns; column += PANEL, panel++) {
          if (column + PANEL >= columns && k + blockDepth < depth) {
            readAhead(run, panels[first], (k + blockDepth) * PANEL, height);
          } else {
            readAhead(
                run,
                panels[Math.min(panel + 1, panels.length - 1)],
                column + PANEL < columns ? k * PANEL : 0,
                height);
          }
          run.b = panels[panel];
          Strips.down(product, k * PANEL, row, height, column, Math.min(PANEL, columns - column));
        }
      }
    }
  }

  /** Paces the reads ahead so that a strip of these rows covers the next block of a panel. */
  private static void readAhead(TileRun run, float[] panel, int at, int rows) {
    int tiles = (rows + Tiles.TALL - 1) / Tiles.TALL;
    int pace = (PANEL + tiles - 1) / tiles;
    int length = run.depth * PANEL;
    int step = tiles == 1 ? 0 : (length - pace * run.depth) / (tiles - 1);
    run.readAhead(panel, Math.min(at, panel.length - length), step, pace, tiles);
  }

  /** Reads the right operand and writes the result along their rows, which may lie far apart. */
  private static void byRows(Product product, int rows, int columns, int depth) {
    int[] offsets = SingleRow.rowOffsets(product, depth);
    int blockDepth = evenShare(depth, BLOCK_DEPTH, Tiles.DEPTH_UNIT);
    int blockColumns = evenShare(columns, BLOCK_COLUMNS, PANEL);
    TileRun run = product.tiles;

    for (int column = 0; column < columns; column += blockColumns) {
      int width = Math.min(blockColumns, columns - column);
      for (int k = 0; k < depth; k += blockDepth) {
        int count = Math.min(blockDepth, depth - k);
        run.b = packBlock(product, offsets, k, count, column, width);
        for (int row = 0; row < rows; ) {
          int height = rows - row < BLOCK_ROWS + Tiles.TALL ? rows - row : BLOCK_ROWS;
          loadRows(product, row, height, k, count);
          Strips.across(product, row, height, column, width, row + height < rows ? k : -1);
          row += height;
        }
      }
    }
  }

  private static void loadRows(Product product, int row, int rows, int k, int count) {
    TileRun run = product.tiles;
    run.depth = Tiles.padded(count);
    run.resume = k > 0;
    run.a = product.leftSpace.atLeast((rows + Tiles.TALL) * Tiles.PITCH);
    product.left.copyTo(row, k, rows, count, run.a, Tiles.LEAD, Tiles.PITCH);
    // Times the zeros that pad the other operand, these keep even the sign of a sum that is zero.
    for (int pad = count; pad < run.depth; pad++) {
      for (int i = 0; i < rows; i++) {
        run.a[Tiles.LEAD + i * Tiles.PITCH + pad] = -0f;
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

  private static float[] packBlock(
      Product product, int[] offsets, int k, int count, int column, int columns) {
    int panels = (columns + PANEL - 1) / PANEL;
    float[] packed = product.rightSpace.atLeast(panels * Strips.panelSpace(count));
    Matrix right = product.right;
    int done = 0;
    if (right.layout().hasContiguousRows()) {
      int start = right.index(0, column) - offsets[0];
      done =
          columns % PANEL == 0 || hasRoom(right, offsets, k, count, start + panels * PANEL)
              ? panels
              : panels - 1;
      Rows.pack(right.data(), start, offsets, k, count, done, packed);
    }
    for (int panel = done; panel < panels; panel++) {
      right.copyTo(
          k,
          column + panel * PANEL,
          count,
          Math.min(PANEL, columns - panel * PANEL),
          packed,
          panel * Strips.panelSpace(count),
          PANEL);
    }
    for (int panel = 0; panel < panels && count < Tiles.padded(count); panel++) {
      int start = panel * Strips.panelSpace(count);
      Arrays.fill(packed, start + count * PANEL, start + Tiles.padded(count) * PANEL, 0);
    }
    return packed;
  }

  /** Whether rows may be read up to {@code end}. The lanes beyond the matrix are thrown away. */
  private static boolean hasRoom(Matrix right, int[] offsets, int k, int count, int end) {
    int last = offsets[k];
    for (int i = k + 1; i < k + count; i++) {
      last = Math.max(last, offsets[i]);
    }
    return last <= right.data().length - end;
  }
}
