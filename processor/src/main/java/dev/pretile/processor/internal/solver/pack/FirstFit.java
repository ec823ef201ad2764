package dev.pretile.processor.internal.solver.pack;

import java.util.Arrays;
import java.util.Comparator;

/** Packs blocks in a given order, each at the lowest offset where it fits. */
final class FirstFit {
  private static final long UNPLACED = -1;

  private FirstFit() {}

  static long[] pack(Timeline timeline, Conflicts conflicts, Comparator<Integer> order) {
    long[] offsets = new long[timeline.blocks()];
    Arrays.fill(offsets, UNPLACED);
    long[] bottoms = new long[timeline.blocks()];
    long[] tops = new long[timeline.blocks()];
    for (int block : timeline.sorted(order)) {
      int count = 0;
      for (int other : conflicts.neighbours()[block]) {
        if (offsets[other] != UNPLACED) {
          bottoms[count] = offsets[other];
          tops[count++] = offsets[other] + timeline.size[other];
        }
      }
      // Sorted apart, the i-th top is below the next bottom exactly where nothing is in the way.
      Arrays.sort(bottoms, 0, count);
      Arrays.sort(tops, 0, count);
      long offset = 0;
      for (int i = 0; i < count && bottoms[i] - offset < timeline.size[block]; i++) {
        offset = tops[i];
      }
      offsets[block] = offset;
    }
    return offsets;
  }
}
