package dev.pretile.processor.internal.solver.pack;

import java.util.Arrays;

/**
 * Which blocks are live together. This can be quadratic in size, so ask {@link #cost} first.
 *
 * @param inSection the blocks of each section
 * @param neighbours for each block, the others that share a section with it
 */
record Conflicts(int[][] inSection, int[][] neighbours) {
  /** The number of entries in the tables, to within a small factor. */
  static long cost(Timeline timeline) {
    long[] startedBefore = new long[timeline.sections() + 1];
    for (int start : timeline.start) {
      startedBefore[start + 1]++;
    }
    for (int section = 0; section < timeline.sections(); section++) {
      startedBefore[section + 1] += startedBefore[section];
    }
    long cost = 0;
    for (int block = 0; block < timeline.blocks(); block++) {
      cost += startedBefore[timeline.end[block]] - startedBefore[timeline.start[block]];
    }
    return cost;
  }

  static Conflicts of(Timeline timeline) {
    int[] counts = new int[timeline.sections()];
    for (int block = 0; block < timeline.blocks(); block++) {
      for (int section = timeline.start[block]; section < timeline.end[block]; section++) {
        counts[section]++;
      }
    }
    int[][] inSection = new int[counts.length][];
    for (int section = 0; section < counts.length; section++) {
      inSection[section] = new int[counts[section]];
    }
    // Filled from the back, so that each section lists its latest starters first.
    for (int block : timeline.sorted((a, b) -> timeline.start[a] - timeline.start[b])) {
      for (int section = timeline.start[block]; section < timeline.end[block]; section++) {
        inSection[section][--counts[section]] = block;
      }
    }
    int[][] neighbours = new int[timeline.blocks()][];
    int[] scratch = new int[timeline.blocks()];
    for (int block = 0; block < neighbours.length; block++) {
      neighbours[block] = neighbours(timeline, inSection, block, scratch);
    }
    return new Conflicts(inSection, neighbours);
  }

  private static int[] neighbours(Timeline timeline, int[][] inSection, int block, int[] scratch) {
    int first = timeline.start[block];
    int count = 0;
    for (int section = first; section < timeline.end[block]; section++) {
      for (int other : inSection[section]) {
        if (section > first && timeline.start[other] < section) {
          break;
        }
        if (other != block) {
          scratch[count++] = other;
        }
      }
    }
    return Arrays.copyOf(scratch, count);
  }
}
