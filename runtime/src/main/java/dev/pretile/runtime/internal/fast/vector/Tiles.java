package dev.pretile.runtime.internal.fast.vector;

import static dev.pretile.runtime.internal.fast.vector.Lanes.LANES;
import static dev.pretile.runtime.internal.fast.vector.Lanes.PANEL;
import static dev.pretile.runtime.internal.fast.vector.Lanes.SPECIES;
import static jdk.incubator.vector.FloatVector.broadcast;
import static jdk.incubator.vector.FloatVector.fromArray;

import dev.pretile.runtime.internal.fast.routine.TileRun;
import jdk.incubator.vector.FloatVector;

/**
 * The innermost loops of a product, which hold a tile of the result in registers. They are written
 * out in full because a vector in an array, a field or a call that is not inlined is an object.
 *
 * <p>Where fewer rows remain than a tile has, the last is computed and stored more than once.
 */
final class Tiles {
  private Tiles() {}

  /** Takes two depths a turn, which halves the index arithmetic that competes with the products. */
  static void fourRows(TileRun run, int rows, int tiles) {
    float[] a = run.a;
    float[] b = run.b;
    float[] c = run.c;
    int depth = run.depth;
    int row1 = Math.min(1, rows - 1);
    int row2 = Math.min(2, rows - 1);
    int row3 = Math.min(3, rows - 1);
    for (int tile = 0; tile < tiles; tile++) {
      int a0 = run.aAt + tile * run.aStep;
      int bAt = run.bAt + tile * run.bStep;
      int c0 = run.cAt + tile * run.cStep;
      int a1 = a0 + row1 * run.aStride;
      int a2 = a0 + row2 * run.aStride;
      int a3 = a0 + row3 * run.aStride;
      FloatVector left0 = FloatVector.zero(SPECIES);
      FloatVector right0 = left0;
      FloatVector left1 = left0;
      FloatVector right1 = left0;
      FloatVector left2 = left0;
      FloatVector right2 = left0;
      FloatVector left3 = left0;
      FloatVector right3 = left0;
      if (run.resume) {
        left0 = fromArray(SPECIES, c, c0);
        right0 = fromArray(SPECIES, c, c0 + LANES);
        left1 = fromArray(SPECIES, c, c0 + row1 * run.cStride);
        right1 = fromArray(SPECIES, c, c0 + row1 * run.cStride + LANES);
        left2 = fromArray(SPECIES, c, c0 + row2 * run.cStride);
        right2 = fromArray(SPECIES, c, c0 + row2 * run.cStride + LANES);
        left3 = fromArray(SPECIES, c, c0 + row3 * run.cStride);
        right3 = fromArray(SPECIES, c, c0 + row3 * run.cStride + LANES);
      }
      for (int k = 0; k < depth - 1; k += 2) {
        FloatVector bLeft = fromArray(SPECIES, b, bAt + k * PANEL);
        FloatVector bRight = fromArray(SPECIES, b, bAt + k * PANEL + LANES);
        FloatVector x = broadcast(SPECIES, a[a0 + k]);
        left0 = x.fma(bLeft, left0);
        right0 = x.fma(bRight, right0);
        x = broadcast(SPECIES, a[a1 + k]);
        left1 = x.fma(bLeft, left1);
        right1 = x.fma(bRight, right1);
        x = broadcast(SPECIES, a[a2 + k]);
        left2 = x.fma(bLeft, left2);
        right2 = x.fma(bRight, right2);
        x = broadcast(SPECIES, a[a3 + k]);
        left3 = x.fma(bLeft, left3);
        right3 = x.fma(bRight, right3);
        bLeft = fromArray(SPECIES, b, bAt + k * PANEL + PANEL);
        bRight = fromArray(SPECIES, b, bAt + k * PANEL + PANEL + LANES);
        x = broadcast(SPECIES, a[a0 + k + 1]);
        left0 = x.fma(bLeft, left0);
        right0 = x.fma(bRight, right0);
        x = broadcast(SPECIES, a[a1 + k + 1]);
        left1 = x.fma(bLeft, left1);
        right1 = x.fma(bRight, right1);
        x = broadcast(SPECIES, a[a2 + k + 1]);
        left2 = x.fma(bLeft, left2);
        right2 = x.fma(bRight, right2);
        x = broadcast(SPECIES, a[a3 + k + 1]);
        left3 = x.fma(bLeft, left3);
        right3 = x.fma(bRight, right3);
      }
      if ((depth & 1) != 0) {
        int k = depth - 1;
        FloatVector bLeft = fromArray(SPECIES, b, bAt + k * PANEL);
        FloatVector bRight = fromArray(SPECIES, b, bAt + k * PANEL + LANES);
        FloatVector x = broadcast(SPECIES, a[a0 + k]);
        left0 = x.fma(bLeft, left0);
        right0 = x.fma(bRight, right0);
        x = broadcast(SPECIES, a[a1 + k]);
        left1 = x.fma(bLeft, left1);
        right1 = x.fma(bRight, right1);
        x = broadcast(SPECIES, a[a2 + k]);
        left2 = x.fma(bLeft, left2);
        right2 = x.fma(bRight, right2);
        x = broadcast(SPECIES, a[a3 + k]);
        left3 = x.fma(bLeft, left3);
        right3 = x.fma(bRight, right3);
      }
      left0.intoArray(c, c0);
      right0.intoArray(c, c0 + LANES);
      left1.intoArray(c, c0 + row1 * run.cStride);
      right1.intoArray(c, c0 + row1 * run.cStride + LANES);
      left2.intoArray(c, c0 + row2 * run.cStride);
      right2.intoArray(c, c0 + row2 * run.cStride + LANES);
      left3.intoArray(c, c0 + row3 * run.cStride);
      right3.intoArray(c, c0 + row3 * run.cStride + LANES);
    }
  }

  static void eightRows(TileRun run, int rows, int tiles) {
    float[] a = run.a;
    float[] b = run.b;
    float[] c = run.c;
    int depth = run.depth;
    int row1 = Math.min(1, rows - 1);
    int row2 = Math.min(2, rows - 1);
    int row3 = Math.min(3, rows - 1);
    int row4 = Math.min(4, rows - 1);
    int row5 = Math.min(5, rows - 1);
    int row6 = Math.min(6, rows - 1);
    int row7 = Math.min(7, rows - 1);
    for (int tile = 0; tile < tiles; tile++) {
      int a0 = run.aAt + tile * run.aStep;
      int bAt = run.bAt + tile * run.bStep;
      int c0 = run.cAt + tile * run.cStep;
      int a1 = a0 + row1 * run.aStride;
      int a2 = a0 + row2 * run.aStride;
      int a3 = a0 + row3 * run.aStride;
      int a4 = a0 + row4 * run.aStride;
      int a5 = a0 + row5 * run.aStride;
      int a6 = a0 + row6 * run.aStride;
      int a7 = a0 + row7 * run.aStride;
      FloatVector left0 = FloatVector.zero(SPECIES);
      FloatVector right0 = left0;
      FloatVector left1 = left0;
      FloatVector right1 = left0;
      FloatVector left2 = left0;
      FloatVector right2 = left0;
      FloatVector left3 = left0;
      FloatVector right3 = left0;
      FloatVector left4 = left0;
      FloatVector right4 = left0;
      FloatVector left5 = left0;
      FloatVector right5 = left0;
      FloatVector left6 = left0;
      FloatVector right6 = left0;
      FloatVector left7 = left0;
      FloatVector right7 = left0;
      if (run.resume) {
        left0 = fromArray(SPECIES, c, c0);
        right0 = fromArray(SPECIES, c, c0 + LANES);
        left1 = fromArray(SPECIES, c, c0 + row1 * run.cStride);
        right1 = fromArray(SPECIES, c, c0 + row1 * run.cStride + LANES);
        left2 = fromArray(SPECIES, c, c0 + row2 * run.cStride);
        right2 = fromArray(SPECIES, c, c0 + row2 * run.cStride + LANES);
        left3 = fromArray(SPECIES, c, c0 + row3 * run.cStride);
        right3 = fromArray(SPECIES, c, c0 + row3 * run.cStride + LANES);
        left4 = fromArray(SPECIES, c, c0 + row4 * run.cStride);
        right4 = fromArray(SPECIES, c, c0 + row4 * run.cStride + LANES);
        left5 = fromArray(SPECIES, c, c0 + row5 * run.cStride);
        right5 = fromArray(SPECIES, c, c0 + row5 * run.cStride + LANES);
        left6 = fromArray(SPECIES, c, c0 + row6 * run.cStride);
        right6 = fromArray(SPECIES, c, c0 + row6 * run.cStride + LANES);
        left7 = fromArray(SPECIES, c, c0 + row7 * run.cStride);
        right7 = fromArray(SPECIES, c, c0 + row7 * run.cStride + LANES);
      }
      for (int k = 0; k < depth; k++) {
        FloatVector bLeft = fromArray(SPECIES, b, bAt + k * PANEL);
        FloatVector bRight = fromArray(SPECIES, b, bAt + k * PANEL + LANES);
        FloatVector x = broadcast(SPECIES, a[a0 + k]);
        left0 = x.fma(bLeft, left0);
        right0 = x.fma(bRight, right0);
        x = broadcast(SPECIES, a[a1 + k]);
        left1 = x.fma(bLeft, left1);
        right1 = x.fma(bRight, right1);
        x = broadcast(SPECIES, a[a2 + k]);
        left2 = x.fma(bLeft, left2);
        right2 = x.fma(bRight, right2);
        x = broadcast(SPECIES, a[a3 + k]);
        left3 = x.fma(bLeft, left3);
        right3 = x.fma(bRight, right3);
        x = broadcast(SPECIES, a[a4 + k]);
        left4 = x.fma(bLeft, left4);
        right4 = x.fma(bRight, right4);
        x = broadcast(SPECIES, a[a5 + k]);
        left5 = x.fma(bLeft, left5);
        right5 = x.fma(bRight, right5);
        x = broadcast(SPECIES, a[a6 + k]);
        left6 = x.fma(bLeft, left6);
        right6 = x.fma(bRight, right6);
        x = broadcast(SPECIES, a[a7 + k]);
        left7 = x.fma(bLeft, left7);
        right7 = x.fma(bRight, right7);
      }
      left0.intoArray(c, c0);
      right0.intoArray(c, c0 + LANES);
      left1.intoArray(c, c0 + row1 * run.cStride);
      right1.intoArray(c, c0 + row1 * run.cStride + LANES);
      left2.intoArray(c, c0 + row2 * run.cStride);
      right2.intoArray(c, c0 + row2 * run.cStride + LANES);
      left3.intoArray(c, c0 + row3 * run.cStride);
      right3.intoArray(c, c0 + row3 * run.cStride + LANES);
      left4.intoArray(c, c0 + row4 * run.cStride);
      right4.intoArray(c, c0 + row4 * run.cStride + LANES);
      left5.intoArray(c, c0 + row5 * run.cStride);
      right5.intoArray(c, c0 + row5 * run.cStride + LANES);
      left6.intoArray(c, c0 + row6 * run.cStride);
      right6.intoArray(c, c0 + row6 * run.cStride + LANES);
      left7.intoArray(c, c0 + row7 * run.cStride);
      right7.intoArray(c, c0 + row7 * run.cStride + LANES);
    }
  }
}
