package dev.pretile.processor.internal.solver.pack;

import java.util.Arrays;
import java.util.Comparator;
import java.util.SplittableRandom;

/**
 * Repeats a first fit, each time moving the blocks that ended up too high forward in the order. It
 * mends all parts of a long timeline at once, where a search would have to get them all right in
 * one attempt.
 */
final class Promotion {
  /** A block gains up to this multiple of its weight in one round. */
  private static final double MOST_GAIN = 4;

  private Promotion() {}

  /** Returns the lowest packing of so many rounds; stops early on reaching the goal. */
  static long[] pack(Timeline timeline, Conflicts conflicts, long goal, long rounds) {
    SplittableRandom random = new SplittableRandom(1);
    double[] weight = new double[timeline.blocks()];
    Arrays.setAll(weight, block -> timeline.size[block] * Math.sqrt(timeline.span(block)));
    Comparator<Integer> heaviestFirst = Comparator.comparingDouble(block -> -weight[block]);
    long[] offsets = FirstFit.pack(timeline, conflicts, heaviestFirst);
    long[] best = offsets;
    for (int round = 1; round < rounds && timeline.top(best) > goal; round++) {
      for (int block = 0; block < weight.length; block++) {
        if (offsets[block] + timeline.size[block] > goal) {
          weight[block] *= 1 + random.nextDouble(MOST_GAIN);
        }
      }
      offsets = FirstFit.pack(timeline, conflicts, heaviestFirst);
      best = timeline.top(offsets) < timeline.top(best) ? offsets : best;
    }
    return best;
  }
}
