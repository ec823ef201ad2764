package dev.pretile.runtime.internal.fast.vector;

import static dev.pretile.runtime.internal.fast.vector.Lanes.LANES;
import static dev.pretile.runtime.internal.fast.vector.Lanes.PANEL;
import static dev.pretile.runtime.internal.fast.vector.Lanes.SPECIES;

import jdk.incubator.vector.FloatVector;

/**
 * The innermost loops of a product, which hold a tile of the result in registers. They are written
 * out in full because a vector in an array, a field or a call that is not inlined is an object.
 *
 * <p>Each reads one packed panel of {@code b}. With {@code resume} it adds to the result so far.
 * Where fewer rows remain than a tile has, the last is computed and stored more than once.
 */
final class Tiles {
  private Tiles() {}

  /** Takes two depths a turn, which halves the index arithmetic that competes with the products. */
  static void fourRows(
      float[] a,
      int aStart,
      int aStride,
      float[] b,
      int bAt,
      float[] c,
      int cStart,
      int cStride,
      int allRows,
      int depth,
      boolean resume) {
    for (int rows = allRows, aAt = aStart, cAt = cStart;
        rows > 0;
        rows -= 4, aAt += 4 * aStride, cAt += 4 * cStride) {
      int row1 = Math.min(1, rows - 1);
      int row2 = Math.min(2, rows - 1);
      int row3 = Math.min(3, rows - 1);
      int a1 = aAt + row1 * aStride;
      int a2 = aAt + row2 * aStride;
      int a3 = aAt + row3 * aStride;
      FloatVector left0 = FloatVector.zero(SPECIES);
      FloatVector right0 = FloatVector.zero(SPECIES);
      FloatVector left1 = FloatVector.zero(SPECIES);
      FloatVector right1 = FloatVector.zero(SPECIES);
      FloatVector left2 = FloatVector.zero(SPECIES);
      FloatVector right2 = FloatVector.zero(SPECIES);
      FloatVector left3 = FloatVector.zero(SPECIES);
      FloatVector right3 = FloatVector.zero(SPECIES);
      if (resume) {
        left0 = FloatVector.fromArray(SPECIES, c, cAt);
        right0 = FloatVector.fromArray(SPECIES, c, cAt + LANES);
        left1 = FloatVector.fromArray(SPECIES, c, cAt + row1 * cStride);
        right1 = FloatVector.fromArray(SPECIES, c, cAt + row1 * cStride + LANES);
        left2 = FloatVector.fromArray(SPECIES, c, cAt + row2 * cStride);
        right2 = FloatVector.fromArray(SPECIES, c, cAt + row2 * cStride + LANES);
        left3 = FloatVector.fromArray(SPECIES, c, cAt + row3 * cStride);
        right3 = FloatVector.fromArray(SPECIES, c, cAt + row3 * cStride + LANES);
      }
      for (int k = 0; k < depth - 1; k += 2) {
        FloatVector bLeft = FloatVector.fromArray(SPECIES, b, bAt + k * PANEL);
        FloatVector bRight = FloatVector.fromArray(SPECIES, b, bAt + k * PANEL + LANES);
        FloatVector x = FloatVector.broadcast(SPECIES, a[aAt + k]);
        left0 = x.fma(bLeft, left0);
        right0 = x.fma(bRight, right0);
        x = FloatVector.broadcast(SPECIES, a[a1 + k]);
        left1 = x.fma(bLeft, left1);
        right1 = x.fma(bRight, right1);
        x = FloatVector.broadcast(SPECIES, a[a2 + k]);
        left2 = x.fma(bLeft, left2);
        right2 = x.fma(bRight, right2);
        x = FloatVector.broadcast(SPECIES, a[a3 + k]);
        left3 = x.fma(bLeft, left3);
        right3 = x.fma(bRight, right3);
        bLeft = FloatVector.fromArray(SPECIES, b, bAt + k * PANEL + PANEL);
        bRight = FloatVector.fromArray(SPECIES, b, bAt + k * PANEL + PANEL + LANES);
        x = FloatVector.broadcast(SPECIES, a[aAt + k + 1]);
        left0 = x.fma(bLeft, left0);
        right0 = x.fma(bRight, right0);
        x = FloatVector.broadcast(SPECIES, a[a1 + k + 1]);
        left1 = x.fma(bLeft, left1);
        right1 = x.fma(bRight, right1);
        x = FloatVector.broadcast(SPECIES, a[a2 + k + 1]);
        left2 = x.fma(bLeft, left2);
        right2 = x.fma(bRight, right2);
        x = FloatVector.broadcast(SPECIES, a[a3 + k + 1]);
        left3 = x.fma(bLeft, left3);
        right3 = x.fma(bRight, right3);
      }
      if ((depth & 1) != 0) {
        int k = depth - 1;
        FloatVector bLeft = FloatVector.fromArray(SPECIES, b, bAt + k * PANEL);
        FloatVector bRight = FloatVector.fromArray(SPECIES, b, bAt + k * PANEL + LANES);
        FloatVector x = FloatVector.broadcast(SPECIES, a[aAt + k]);
        left0 = x.fma(bLeft, left0);
        right0 = x.fma(bRight, right0);
        x = FloatVector.broadcast(SPECIES, a[a1 + k]);
        left1 = x.fma(bLeft, left1);
        right1 = x.fma(bRight, right1);
        x = FloatVector.broadcast(SPECIES, a[a2 + k]);
        left2 = x.fma(bLeft, left2);
        right2 = x.fma(bRight, right2);
        x = FloatVector.broadcast(SPECIES, a[a3 + k]);
        left3 = x.fma(bLeft, left3);
        right3 = x.fma(bRight, right3);
      }
      left0.intoArray(c, cAt);
      right0.intoArray(c, cAt + LANES);
      left1.intoArray(c, cAt + row1 * cStride);
      right1.intoArray(c, cAt + row1 * cStride + LANES);
      left2.intoArray(c, cAt + row2 * cStride);
      right2.intoArray(c, cAt + row2 * cStride + LANES);
      left3.intoArray(c, cAt + row3 * cStride);
      right3.intoArray(c, cAt + row3 * cStride + LANES);
    }
  }

  static void eightRows(
      float[] a,
      int aStart,
      int aStride,
      float[] b,
      int bAt,
      float[] c,
      int cStart,
      int cStride,
      int allRows,
      int depth,
      boolean resume) {
    for (int rows = allRows, aAt = aStart, cAt = cStart;
        rows > 0;
        rows -= 8, aAt += 8 * aStride, cAt += 8 * cStride) {
      int row1 = Math.min(1, rows - 1);
      int row2 = Math.min(2, rows - 1);
      int row3 = Math.min(3, rows - 1);
      int row4 = Math.min(4, rows - 1);
      int row5 = Math.min(5, rows - 1);
      int row6 = Math.min(6, rows - 1);
      int row7 = Math.min(7, rows - 1);
      int a1 = aAt + row1 * aStride;
      int a2 = aAt + row2 * aStride;
      int a3 = aAt + row3 * aStride;
      int a4 = aAt + row4 * aStride;
      int a5 = aAt + row5 * aStride;
      int a6 = aAt + row6 * aStride;
      int a7 = aAt + row7 * aStride;
      FloatVector left0 = FloatVector.zero(SPECIES);
      FloatVector right0 = FloatVector.zero(SPECIES);
      FloatVector left1 = FloatVector.zero(SPECIES);
      FloatVector right1 = FloatVector.zero(SPECIES);
      FloatVector left2 = FloatVector.zero(SPECIES);
      FloatVector right2 = FloatVector.zero(SPECIES);
      FloatVector left3 = FloatVector.zero(SPECIES);
      FloatVector right3 = FloatVector.zero(SPECIES);
      FloatVector left4 = FloatVector.zero(SPECIES);
      FloatVector right4 = FloatVector.zero(SPECIES);
      FloatVector left5 = FloatVector.zero(SPECIES);
      FloatVector right5 = FloatVector.zero(SPECIES);
      FloatVector left6 = FloatVector.zero(SPECIES);
      FloatVector right6 = FloatVector.zero(SPECIES);
      FloatVector left7 = FloatVector.zero(SPECIES);
      FloatVector right7 = FloatVector.zero(SPECIES);
      if (resume) {
        left0 = FloatVector.fromArray(SPECIES, c, cAt);
        right0 = FloatVector.fromArray(SPECIES, c, cAt + LANES);
        left1 = FloatVector.fromArray(SPECIES, c, cAt + row1 * cStride);
        right1 = FloatVector.fromArray(SPECIES, c, cAt + row1 * cStride + LANES);
        left2 = FloatVector.fromArray(SPECIES, c, cAt + row2 * cStride);
        right2 = FloatVector.fromArray(SPECIES, c, cAt + row2 * cStride + LANES);
        left3 = FloatVector.fromArray(SPECIES, c, cAt + row3 * cStride);
        right3 = FloatVector.fromArray(SPECIES, c, cAt + row3 * cStride + LANES);
        left4 = FloatVector.fromArray(SPECIES, c, cAt + row4 * cStride);
        right4 = FloatVector.fromArray(SPECIES, c, cAt + row4 * cStride + LANES);
        left5 = FloatVector.fromArray(SPECIES, c, cAt + row5 * cStride);
        right5 = FloatVector.fromArray(SPECIES, c, cAt + row5 * cStride + LANES);
        left6 = FloatVector.fromArray(SPECIES, c, cAt + row6 * cStride);
        right6 = FloatVector.fromArray(SPECIES, c, cAt + row6 * cStride + LANES);
        left7 = FloatVector.fromArray(SPECIES, c, cAt + row7 * cStride);
        right7 = FloatVector.fromArray(SPECIES, c, cAt + row7 * cStride + LANES);
      }
      for (int k = 0; k < depth; k++) {
        FloatVector bLeft = FloatVector.fromArray(SPECIES, b, bAt + k * PANEL);
        FloatVector bRight = FloatVector.fromArray(SPECIES, b, bAt + k * PANEL + LANES);
        FloatVector x = FloatVector.broadcast(SPECIES, a[aAt + k]);
        left0 = x.fma(bLeft, left0);
        right0 = x.fma(bRight, right0);
        x = FloatVector.broadcast(SPECIES, a[a1 + k]);
        left1 = x.fma(bLeft, left1);
        right1 = x.fma(bRight, right1);
        x = FloatVector.broadcast(SPECIES, a[a2 + k]);
        left2 = x.fma(bLeft, left2);
        right2 = x.fma(bRight, right2);
        x = FloatVector.broadcast(SPECIES, a[a3 + k]);
        left3 = x.fma(bLeft, left3);
        right3 = x.fma(bRight, right3);
        x = FloatVector.broadcast(SPECIES, a[a4 + k]);
        left4 = x.fma(bLeft, left4);
        right4 = x.fma(bRight, right4);
        x = FloatVector.broadcast(SPECIES, a[a5 + k]);
        left5 = x.fma(bLeft, left5);
        right5 = x.fma(bRight, right5);
        x = FloatVector.broadcast(SPECIES, a[a6 + k]);
        left6 = x.fma(bLeft, left6);
        right6 = x.fma(bRight, right6);
        x = FloatVector.broadcast(SPECIES, a[a7 + k]);
        left7 = x.fma(bLeft, left7);
        right7 = x.fma(bRight, right7);
      }
      left0.intoArray(c, cAt);
      right0.intoArray(c, cAt + LANES);
      left1.intoArray(c, cAt + row1 * cStride);
      right1.intoArray(c, cAt + row1 * cStride + LANES);
      left2.intoArray(c, cAt + row2 * cStride);
      right2.intoArray(c, cAt + row2 * cStride + LANES);
      left3.intoArray(c, cAt + row3 * cStride);
      right3.intoArray(c, cAt + row3 * cStride + LANES);
      left4.intoArray(c, cAt + row4 * cStride);
      right4.intoArray(c, cAt + row4 * cStride + LANES);
      left5.intoArray(c, cAt + row5 * cStride);
      right5.intoArray(c, cAt + row5 * cStride + LANES);
      left6.intoArray(c, cAt + row6 * cStride);
      right6.intoArray(c, cAt + row6 * cStride + LANES);
      left7.intoArray(c, cAt + row7 * cStride);
      right7.intoArray(c, cAt + row7 * cStride + LANES);
    }
  }

  /**
   * One row times two panels, whose rows start at {@code offsets} from {@code bAt} and {@code
   * nextAt}.
   */
  static void oneRow(
      float[] a,
      int aAt,
      float[] b,
      int bAt,
      int nextAt,
      int[] offsets,
      float[] c,
      int cAt,
      int cNextAt,
      int depth) {
    FloatVector left = FloatVector.zero(SPECIES);
    FloatVector right = left;
    FloatVector nextLeft = left;
    FloatVector nextRight = left;
    for (int k = 0; k < depth; k++) {
      FloatVector x = FloatVector.broadcast(SPECIES, a[aAt + k]);
      int offset = offsets[k];
      left = x.fma(FloatVector.fromArray(SPECIES, b, bAt + offset), left);
      right = x.fma(FloatVector.fromArray(SPECIES, b, bAt + offset + LANES), right);
      nextLeft = x.fma(FloatVector.fromArray(SPECIES, b, nextAt + offset), nextLeft);
      nextRight = x.fma(FloatVector.fromArray(SPECIES, b, nextAt + offset + LANES), nextRight);
    }
    left.intoArray(c, cAt);
    right.intoArray(c, cAt + LANES);
    nextLeft.intoArray(c, cNextAt);
    nextRight.intoArray(c, cNextAt + LANES);
  }

  /**
   * One row times at least two panels' worth of columns. The last tile moves back to end with them.
   */
  static void longRow(
      float[] a,
      int aAt,
      float[] b,
      int bAt,
      int[] offsets,
      float[] c,
      int cAt,
      int columns,
      int depth) {
    for (int next = 0; next < columns; next += 2 * PANEL) {
      int column = Math.min(next, columns - 2 * PANEL);
      FloatVector first = FloatVector.zero(SPECIES);
      FloatVector second = first;
      FloatVector third = first;
      FloatVector fourth = first;
      for (int k = 0; k < depth; k++) {
        FloatVector x = FloatVector.broadcast(SPECIES, a[aAt + k]);
        int at = bAt + column + offsets[k];
        first = x.fma(FloatVector.fromArray(SPECIES, b, at), first);
        fourth = x.fma(FloatVector.fromArray(SPECIES, b, at + 3 * LANES), fourth);
        second = x.fma(FloatVector.fromArray(SPECIES, b, at + LANES), second);
        third = x.fma(FloatVector.fromArray(SPECIES, b, at + 2 * LANES), third);
      }
      first.intoArray(c, cAt + column);
      fourth.intoArray(c, cAt + column + 3 * LANES);
      second.intoArray(c, cAt + column + LANES);
      third.intoArray(c, cAt + column + 2 * LANES);
    }
  }

  /** Packs the panel whose rows start at {@code offsets} from {@code bAt}. */
  static void packPanel(
      float[] b, int bAt, int[] offsets, int first, int depth, float[] panel, int at) {
    for (int k = 0; k < depth; k++) {
      int from = bAt + offsets[first + k];
      FloatVector.fromArray(SPECIES, b, from).intoArray(panel, at + k * PANEL);
      FloatVector.fromArray(SPECIES, b, from + LANES).intoArray(panel, at + k * PANEL + LANES);
    }
  }
}
