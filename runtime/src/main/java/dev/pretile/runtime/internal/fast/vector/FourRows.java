package dev.pretile.runtime.internal.fast.vector;

import static dev.pretile.runtime.internal.fast.vector.Lanes.LANES;
import static dev.pretile.runtime.internal.fast.vector.Lanes.PANEL;
import static dev.pretile.runtime.internal.fast.vector.Lanes.SPECIES;
import static dev.pretile.runtime.internal.fast.vector.Tiles.LEAD;
import static dev.pretile.runtime.internal.fast.vector.Tiles.PITCH;
import static jdk.incubator.vector.FloatVector.broadcast;
import static jdk.incubator.vector.FloatVector.fromArray;

import dev.pretile.runtime.internal.fast.routine.TileRun;
import jdk.incubator.vector.FloatVector;

/** Tiles of four rows, for what taller ones leave over. {@link Tiles} explains the form. */
final class FourRows {
  private FourRows() {}

  static void multiply(TileRun run, int rows, int tiles) {
    float[] a = run.a;
    float[] b = run.b;
    float[] c = run.c;
    float[] next = run.next;
    int depth = run.depth;
    int length = next.length;
    int back = run.hop - length;
    int ahead = run.nextAt;
    int touched = 0;
    int row1 = Math.min(1, rows - 1) * run.cStride;
    int row2 = Math.min(2, rows - 1) * run.cStride;
    int row3 = Math.min(3, rows - 1) * run.cStride;
    for (int tile = 0; tile < tiles; tile++) {
      int aAt = run.aAt + tile * run.aStep;
      int bAt = run.bAt + tile * run.bStep;
      int cAt = run.cAt + tile * run.cStep;
      FloatVector left0 = FloatVector.zero(SPECIES);
      FloatVector right0 = left0;
      FloatVector left1 = left0;
      FloatVector right1 = left0;
      FloatVector left2 = left0;
      FloatVector right2 = left0;
      FloatVector left3 = left0;
      FloatVector right3 = left0;
      if (run.resume) {
        left0 = fromArray(SPECIES, c, cAt);
        right0 = fromArray(SPECIES, c, cAt + LANES);
        left1 = fromArray(SPECIES, c, cAt + row1);
        right1 = fromArray(SPECIES, c, cAt + row1 + LANES);
        left2 = fromArray(SPECIES, c, cAt + row2);
        right2 = fromArray(SPECIES, c, cAt + row2 + LANES);
        left3 = fromArray(SPECIES, c, cAt + row3);
        right3 = fromArray(SPECIES, c, cAt + row3 + LANES);
      }
      for (int k = 0; k < depth; k += 2) {
        FloatVector bLeft = fromArray(SPECIES, b, bAt + k * PANEL);
        FloatVector bRight = fromArray(SPECIES, b, bAt + k * PANEL + LANES);
        FloatVector x = broadcast(SPECIES, a[aAt + k + LEAD]);
        left0 = x.fma(bLeft, left0);
        right0 = x.fma(bRight, right0);
        x = broadcast(SPECIES, a[aAt + k + (LEAD + PITCH)]);
        left1 = x.fma(bLeft, left1);
        right1 = x.fma(bRight, right1);
        x = broadcast(SPECIES, a[aAt + k + (LEAD + 2 * PITCH)]);
        left2 = x.fma(bLeft, left2);
        right2 = x.fma(bRight, right2);
        touched |= Float.floatToRawIntBits(next[ahead]);
        ahead += back;
        ahead += (ahead >> 31) & length;
        x = broadcast(SPECIES, a[aAt + k + (LEAD + 3 * PITCH)]);
        left3 = x.fma(bLeft, left3);
        right3 = x.fma(bRight, right3);
        if (ahead == -2) {
          break;
        }
        bLeft = fromArray(SPECIES, b, bAt + k * PANEL + PANEL);
        bRight = fromArray(SPECIES, b, bAt + k * PANEL + PANEL + LANES);
        x = broadcast(SPECIES, a[aAt + k + (LEAD + 1)]);
        left0 = x.fma(bLeft, left0);
        right0 = x.fma(bRight, right0);
        x = broadcast(SPECIES, a[aAt + k + (LEAD + PITCH + 1)]);
        left1 = x.fma(bLeft, left1);
        right1 = x.fma(bRight, right1);
        x = broadcast(SPECIES, a[aAt + k + (LEAD + 2 * PITCH + 1)]);
        left2 = x.fma(bLeft, left2);
        right2 = x.fma(bRight, right2);
        if (ahead == -4) {
          break;
        }
        x = broadcast(SPECIES, a[aAt + k + (LEAD + 3 * PITCH + 1)]);
        left3 = x.fma(bLeft, left3);
        right3 = x.fma(bRight, right3);
      }
      left3.intoArray(c, cAt + row3);
      right3.intoArray(c, cAt + row3 + LANES);
      left2.intoArray(c, cAt + row2);
      right2.intoArray(c, cAt + row2 + LANES);
      left1.intoArray(c, cAt + row1);
      right1.intoArray(c, cAt + row1 + LANES);
      left0.intoArray(c, cAt);
      right0.intoArray(c, cAt + LANES);
      ahead += run.skip - length;
      ahead += (ahead >> 31) & length;
    }
    run.nextAt = ahead;
    run.touched = touched;
  }
}
