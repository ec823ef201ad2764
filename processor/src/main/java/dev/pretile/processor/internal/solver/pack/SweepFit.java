package dev.pretile.processor.internal.solver.pack;

import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.TreeSet;

/** Packs in time order with a best-fit free list, in n log n time however many blocks are live. */
final class SweepFit {
  private record Gap(long offset, long size) implements Comparable<Gap> {
    @Override
    public int compareTo(Gap other) {
      return size != other.size
          ? Long.compare(size, other.size)
          : Long.compare(offset, other.offset);
    }
  }

  private final TreeMap<Long, Gap> byOffset = new TreeMap<>();
  private final TreeSet<Gap> bySize = new TreeSet<>();

  /** Everything from here up is free. */
  private long top;

  private SweepFit() {}

  static long[] pack(Timeline timeline) {
    SweepFit heap = new SweepFit();
    long[] offsets = new long[timeline.blocks()];
    List<Integer> byEnd = timeline.sorted(Comparator.comparingInt(block -> timeline.end[block]));
    Comparator<Integer> byStart = Comparator.comparingInt(block -> timeline.start[block]);
    int released = 0;
    for (int block : timeline.sorted(byStart.thenComparingInt(block -> -timeline.end[block]))) {
      while (timeline.end[byEnd.get(released)] <= timeline.start[block]) {
        int dead = byEnd.get(released++);
        heap.release(offsets[dead], offsets[dead] + timeline.size[dead]);
      }
      offsets[block] = heap.take(timeline.size[block]);
    }
    return offsets;
  }

  private long take(long size) {
    Gap gap = bySize.ceiling(new Gap(0, size));
    if (gap == null) {
      top += size;
      return top - size;
    }
    remove(gap);
    add(gap.offset + size, gap.offset + gap.size);
    return gap.offset;
  }

  private void release(long from, long to) {
    long low = from;
    long high = to;
    Map.Entry<Long, Gap> below = byOffset.lowerEntry(from);
    if (below != null && below.getKey() + below.getValue().size == from) {
      low = below.getKey();
      remove(below.getValue());
    }
    Gap above = byOffset.get(to);
    if (above != null) {
      high += above.size;
      remove(above);
    }
    if (high == top) {
      top = low;
    } else {
      add(low, high);
    }
  }

  private void add(long from, long to) {
    if (from < to) {
      Gap gap = new Gap(from, to - from);
      byOffset.put(from, gap);
      bySize.add(gap);
    }
  }

  private void remove(Gap gap) {
    byOffset.remove(gap.offset);
    bySize.remove(gap);
  }
}
