package dev.pretile.processor.internal.solver.pack;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;

/**
 * Blocks on a shortened time axis. Each of its sections is a largest set of blocks that are live
 * together, so two blocks conflict exactly when they share a section.
 */
final class Timeline {
  /** Each block's first section. */
  final int[] start;

  /** The section after each block's last. */
  final int[] end;

  final long[] size;

  /** The total size of the blocks in each section. */
  final long[] load;

  Timeline(List<Block> blocks) {
    int count = blocks.size();
    start = new int[count];
    end = new int[count];
    size = new long[count];
    long[] events = new long[2 * count];
    for (int block = 0; block < count; block++) {
      size[block] = blocks.get(block).size();
      // In time order, and at one time ends before starts.
      events[2 * block] = (long) blocks.get(block).end() << 32 | block;
      events[2 * block + 1] = (long) blocks.get(block).start() << 32 | (count + block);
    }
    Arrays.sort(events);
    long[] loads = new long[count];
    int sections = 0;
    long live = 0;
    boolean rising = false;
    for (long event : events) {
      int block = (int) event % count;
      boolean starts = (int) event >= count;
      if (rising && !starts) {
        loads[sections++] = live;
      }
      (starts ? start : end)[block] = sections;
      live += starts ? size[block] : -size[block];
      rising = starts;
    }
    load = Arrays.copyOf(loads, sections);
  }

  int blocks() {
    return size.length;
  }

  int sections() {
    return load.length;
  }

  int span(int block) {
    return end[block] - start[block];
  }

  long peak() {
    long peak = 0;
    for (long bytes : load) {
      peak = Math.max(peak, bytes);
    }
    return peak;
  }

  /** Returns the top of the highest block. */
  long top(long[] offsets) {
    long top = 0;
    for (int block = 0; block < offsets.length; block++) {
      top = Math.max(top, offsets[block] + size[block]);
    }
    return top;
  }

  /** Returns all blocks in the given order; equal ones keep theirs. */
  List<Integer> sorted(Comparator<Integer> order) {
    List<Integer> blocks = new ArrayList<>();
    for (int block = 0; block < blocks(); block++) {
      blocks.add(block);
    }
    blocks.sort(order);
    return blocks;
  }
}
