package dev.pretile.runtime.internal.fast.vector;

import static dev.pretile.runtime.internal.fast.vector.Lanes.LANES;
import static dev.pretile.runtime.internal.fast.vector.Lanes.PANEL;
import static dev.pretile.runtime.internal.fast.vector.Lanes.SPECIES;
import static jdk.incubator.vector.FloatVector.broadcast;
import static jdk.incubator.vector.FloatVector.fromArray;

import jdk.incubator.vector.FloatVector;

/** The innermost loops of products with one row, and of packing. */
final class Rows {
  private Rows() {}

  /** One row times two packed panels, which keep enough sums in flight. */
  static void twoPanels(
      float[] a, int aAt, float[] panel, float[] next, float[] c, int cAt, int cNextAt, int depth) {
    FloatVector left = FloatVector.zero(SPECIES);
    FloatVector right = left;
    FloatVector nextLeft = left;
    FloatVector nextRight = left;
    for (int k = 0; k < depth; k++) {
      FloatVector x = broadcast(SPECIES, a[aAt + k]);
      left = x.fma(fromArray(SPECIES, panel, k * PANEL), left);
      right = x.fma(fromArray(SPECIES, panel, k * PANEL + LANES), right);
      nextLeft = x.fma(fromArray(SPECIES, next, k * PANEL), nextLeft);
      nextRight = x.fma(fromArray(SPECIES, next, k * PANEL + LANES), nextRight);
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
        FloatVector x = broadcast(SPECIES, a[aAt + k]);
        int at = bAt + column + offsets[k];
        first = x.fma(fromArray(SPECIES, b, at), first);
        fourth = x.fma(fromArray(SPECIES, b, at + 3 * LANES), fourth);
        second = x.fma(fromArray(SPECIES, b, at + LANES), second);
        third = x.fma(fromArray(SPECIES, b, at + 2 * LANES), third);
      }
      first.intoArray(c, cAt + column);
      fourth.intoArray(c, cAt + column + 3 * LANES);
      second.intoArray(c, cAt + column + LANES);
      third.intoArray(c, cAt + column + 2 * LANES);
    }
  }

  /** Packs whole panels, one after the other. It reads along the rows, as prefetchers expect. */
  static void pack(
      float[] b, int bAt, int[] offsets, int first, int depth, int panels, float[] packed) {
    int space = Strips.panelSpace(depth);
    for (int k = 0; k < depth; k++) {
      int from = bAt + offsets[first + k];
      for (int to = k * PANEL, end = panels * space; to < end; to += space, from += PANEL) {
        fromArray(SPECIES, b, from).intoArray(packed, to);
        fromArray(SPECIES, b, from + LANES).intoArray(packed, to + LANES);
      }
    }
  }
}
