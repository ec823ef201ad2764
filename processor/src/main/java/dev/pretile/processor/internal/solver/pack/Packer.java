package dev.pretile.processor.internal.solver.pack;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/**
 * Packs blocks into one arena. Greedy packings come first; a search follows only while the arena is
 * over 1% above the peak of live sizes, and a long one only while it exceeds the capacity.
 */
public final class Packer {
  /** Beyond this many conflicts, only the sweep runs. */
  private static final long MAX_CONFLICTS = 4_000_000;

  private static final long PROMOTION_WORK = 4_000_000;
  private static final long MAX_PROMOTION_ROUNDS = 50;
  private static final long TIGHTENING_WORK_PER_BLOCK = 10_000;
  private static final long MAX_TIGHTENING_WORK = 20_000_000;
  private static final long FITTING_WORK = 600_000_000;
  private static final int TIGHTENING_ROUNDS = 5;

  private final Timeline timeline;
  private final long peak;
  private final long capacity;
  private long[] best;
  private long size;

  private Packer(Timeline timeline, long capacity) {
    this.timeline = timeline;
    this.capacity = capacity;
    peak = timeline.peak();
    best = SweepFit.pack(timeline);
    size = timeline.top(best);
  }

  /**
   * Packs the blocks. The same arguments always give the same result.
   *
   * @param alignment divides every offset
   * @param capacity the size worth working hard for; the result may still exceed it
   */
  public static Packing pack(List<Block> blocks, long alignment, long capacity) {
    Packer packer = new Packer(timeline(blocks, alignment), capacity);
    packer.improve();
    List<Long> offsets = new ArrayList<>();
    int next = 0;
    for (Block block : blocks) {
      offsets.add(block.size() > 0 ? packer.best[next++] : 0);
    }
    return new Packing(List.copyOf(offsets), packer.size, packer.peak);
  }

  /** The most that is live at one time, with each size rounded up to the alignment. */
  public static long peak(List<Block> blocks, long alignment) {
    return timeline(blocks, alignment).peak();
  }

  private static Timeline timeline(List<Block> blocks, long alignment) {
    List<Block> padded = new ArrayList<>();
    for (Block block : blocks) {
      if (block.size() > 0) {
        long units = (block.size() + alignment - 1) / alignment;
        padded.add(new Block(block.start(), block.end(), units * alignment));
      }
    }
    return new Timeline(padded);
  }

  private void improve() {
    if (size == peak || Conflicts.cost(timeline) > MAX_CONFLICTS) {
      return;
    }
    Conflicts conflicts = Conflicts.of(timeline);
    for (Comparator<Integer> order : greedyOrders()) {
      if (size > peak) {
        offer(FirstFit.pack(timeline, conflicts, order));
      }
    }
    if (size > goodEnough()) {
      long rounds = Math.min(MAX_PROMOTION_ROUNDS, PROMOTION_WORK / Conflicts.cost(timeline));
      offer(Promotion.pack(timeline, conflicts, goodEnough(), rounds));
    }
    if (couldYetFit()) {
      search(conflicts, capacity, FITTING_WORK);
    }
    long work = Math.min(MAX_TIGHTENING_WORK, TIGHTENING_WORK_PER_BLOCK * timeline.blocks());
    tighten(conflicts, couldYetFit() ? FITTING_WORK / 16 : work);
  }

  private long goodEnough() {
    long close = peak + peak / 100;
    return peak <= capacity ? Math.min(close, capacity) : close;
  }

  private boolean couldYetFit() {
    return peak <= capacity && capacity < size;
  }

  /** Largest first, longest-lived first, and largest product of the two first. */
  private List<Comparator<Integer>> greedyOrders() {
    Comparator<Integer> largest = Comparator.comparingLong(block -> -timeline.size[block]);
    Comparator<Integer> longest = Comparator.comparingInt(block -> -timeline.span(block));
    return List.of(
        largest,
        longest.thenComparing(largest),
        Comparator.comparingDouble(block -> -(double) timeline.size[block] * timeline.span(block)));
  }

  /** Tries for the peak itself, then halves the range between failure and success. */
  private void tighten(Conflicts conflicts, long work) {
    long failed = peak;
    for (int round = 0; round < TIGHTENING_ROUNDS && size - failed > peak / 100; round++) {
      long ceiling = round == 0 ? peak : (failed + size) / 2;
      if (!search(conflicts, ceiling, work)) {
        failed = ceiling;
      }
    }
  }

  private boolean search(Conflicts conflicts, long ceiling, long work) {
    Optional<long[]> found = new SkylineSearch(timeline, conflicts, ceiling).run(work);
    found.ifPresent(this::offer);
    return found.isPresent();
  }

  private void offer(long[] offsets) {
    long top = timeline.top(offsets);
    if (top < size) {
      best = offsets;
      size = top;
    }
  }
}
