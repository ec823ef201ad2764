package dev.pretile.runtime.internal.fast.vector;

import dev.pretile.runtime.internal.fast.routine.Layout;
import dev.pretile.runtime.internal.fast.routine.Matrix;
import dev.pretile.runtime.internal.fast.routine.Multiplier;
import dev.pretile.runtime.internal.fast.routine.Product;
import dev.pretile.runtime.internal.fast.routine.TileRun;

/** Cuts a product into blocks that fit the caches, and those into register tiles. */
final class VectorMultiplier implements Multiplier {
  private static final int PANEL = Lanes.PANEL;

  /** A panel of this depth stays in the first-level cache while rows stream past it. */
  private static final int PANEL_DEPTH = 384;

  /** A block of a right operand that is packed during the call stays in the second-level cache. */
  private static final int PACKED_DEPTH = 192;

  private static final int PACKED_COLUMNS = 256;

  /** This much of the left operand stays in the second-level cache while panels stream past it. */
  private static final int BLOCK_ELEMENTS = 128 * PANEL_DEPTH;

  private static final int TILE_ROWS = Lanes.MANY_REGISTERS ? 8 : 4;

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
    boolean prepacked = product.right.packed() != null;
    int blockDepth = evenShare(depth, prepacked ? PANEL_DEPTH : PACKED_DEPTH, 2);
    int blockRows =
        !prepacked && product.left.layout().isRowMajor()
            ? rows
            : evenShare(rows, BLOCK_ELEMENTS / blockDepth, TILE_ROWS);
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
      Rows.longRow(weights, weightsAt, x, xAt, offsets, y, yAt, columns, depth);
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

  /** Adds one block of depths to some rows of the result. */
  private static void block(
      Product product, int[] offsets, int row, int rows, int columns, int k, int count, int depth) {
    TileRun run = product.tiles;
    run.depth = count;
    run.resume = k > 0;
    Matrix left = product.left;
    boolean direct = left.layout().isRowMajor();
    run.a = direct ? left.data() : product.leftSpace.atLeast(rows * count);
    run.aStride = direct ? left.layout().rowStride() : count;
    int aAt = direct ? left.index(row, k) : 0;
    if (!direct) {
      left.copyTo(row, k, rows, count, run.a, 0, count);
    }
    float[] packed = (float[]) product.right.packed();
    int width = packed != null ? columns : evenShare(columns, PACKED_COLUMNS, PANEL);
    for (int column = 0; column < columns; column += width) {
      int n = Math.min(width, columns - column);
      run.b = packed != null ? packed : pack(product, offsets, k, count, column, n);
      int bAt = packed != null ? product.right.firstColumn() * depth + k * PANEL : 0;
      int panelStep = (packed != null ? depth : count) * PANEL;
      int panels = n / PANEL;
      run.c = product.result.data();
      run.cStride = product.result.layout().rowStride();
      int cAt = product.result.index(row, column);
      if (packed == null && panels > 1) {
        alongRows(run, aAt, cAt, rows, panels);
      } else {
        for (int panel = 0; panel < panels; panel++) {
          downPanel(run, aAt, bAt + panel * panelStep, cAt + panel * PANEL, rows);
        }
      }
      if (panels * PANEL < n) {
        lastPanel(
            product, aAt, bAt + panels * panelStep, cAt + panels * PANEL, rows, n - panels * PANEL);
      }
    }
  }

  private static float[] pack(
      Product product, int[] offsets, int k, int count, int column, int columns) {
    int panels = (columns + PANEL - 1) / PANEL;
    float[] packed = product.rightSpace.atLeast(panels * count * PANEL);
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
          panel * count * PANEL,
          PANEL);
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

  /** Writes the result in order, a few rows at a time, which suits rows that lie far apart. */
  private static void alongRows(TileRun run, int aAt, int cAt, int rows, int panels) {
    run.bAt = 0;
    run.aStep = 0;
    run.bStep = run.depth * PANEL;
    run.cStep = PANEL;
    for (int row = 0; row < rows; row += TILE_ROWS) {
      run.aAt = aAt + row * run.aStride;
      run.cAt = cAt + row * run.cStride;
      tiles(run, rows - row, panels);
    }
  }

  /** Keeps one panel in the first-level cache while all rows pass it. */
  private static void downPanel(TileRun run, int aAt, int bAt, int cAt, int rows) {
    run.aAt = aAt;
    run.bAt = bAt;
    run.cAt = cAt;
    run.aStep = TILE_ROWS * run.aStride;
    run.bStep = 0;
    run.cStep = TILE_ROWS * run.cStride;
    int whole = rows / TILE_ROWS;
    if (whole > 0) {
      tiles(run, TILE_ROWS, whole);
    }
    if (whole * TILE_ROWS < rows) {
      run.aAt += whole * run.aStep;
      run.cAt += whole * run.cStep;
      tiles(run, rows - whole * TILE_ROWS, 1);
    }
  }

  private static void tiles(TileRun run, int rows, int count) {
    if (Lanes.MANY_REGISTERS && rows > 4) {
      Tiles.eightRows(run, rows, count);
    } else {
      Tiles.fourRows(run, rows, count);
    }
  }

  /** A panel that the result is too narrow for goes through scratch space. */
  private static void lastPanel(Product product, int aAt, int bAt, int cAt, int rows, int width) {
    TileRun run = product.tiles;
    float[] result = run.c;
    int stride = run.cStride;
    run.c = product.resultSpace.atLeast(rows * PANEL);
    run.cStride = PANEL;
    for (int row = 0; row < rows && run.resume; row++) {
      System.arraycopy(result, cAt + row * stride, run.c, row * PANEL, width);
    }
    downPanel(run, aAt, bAt, 0, rows);
    for (int row = 0; row < rows; row++) {
      System.arraycopy(run.c, row * PANEL, result, cAt + row * stride, width);
    }
  }
}
