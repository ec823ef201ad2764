package dev.pretile.processor.internal.solver.pack;

import java.util.ArrayDeque;
import java.util.BitSet;
import java.util.Deque;
import java.util.Optional;
import java.util.SplittableRandom;

/**
 * Searches for a packing under a ceiling. It picks a section in a valley of the skyline, and either
 * places one of its lowest blocks or rules that place out. A dead end jumps back to the last choice
 * that had a part in it, and restarts turn first to the sections that have overflowed most.
 */
final class SkylineSearch {
  /** The dead ends that the shortest attempt may meet. */
  private static final long DEAD_ENDS = 100;

  /** An attempt that has more than this to undo is given up, which bounds the memory used. */
  private static final int MAX_TRAIL = 1 << 21;

  /** How much of a section's record of overflowing carries over to the next attempt. */
  private static final double MEMORY = 0.9;

  /** A section with this fraction of the ceiling to spare is half as urgent as a tight one. */
  private static final double AMPLE_SLACK = 0.02;

  /** A block that was placed or lifted, and the blocks whose floors changed as a result. */
  private record Choice(int block, boolean placed, int mark, BitSet changed, BitSet blamed) {}

  private final Timeline timeline;
  private final Conflicts conflicts;
  private final Skyline skyline;
  private final Deque<Choice> choices = new ArrayDeque<>();
  private final SplittableRandom random = new SplittableRandom(1);
  private final double[] trouble;
  private final double[] preference;
  private final double ampleSlack;
  private long scanWork;

  /** Attempts take turns: the lowest valley first, or the tightest. Each suits other problems. */
  private boolean lowestFirst;

  SkylineSearch(Timeline timeline, Conflicts conflicts, long ceiling) {
    this.timeline = timeline;
    this.conflicts = conflicts;
    skyline = new Skyline(timeline, conflicts, ceiling);
    ampleSlack = AMPLE_SLACK * ceiling;
    trouble = new double[timeline.sections()];
    preference = new double[timeline.blocks()];
  }

  /** Returns the offsets, unless none are found within that much work. */
  Optional<long[]> run(long work) {
    for (int attempt = 1; spent() < work; attempt++) {
      restart();
      if (descend(DEAD_ENDS * luby(attempt), work)) {
        return Optional.of(skyline.offsets());
      }
    }
    return Optional.empty();
  }

  private long spent() {
    return skyline.work() + scanWork;
  }

  /** Returns 1, 1, 2, 1, 1, 2, 4, ...: restart lengths that waste little, whatever is needed. */
  private static int luby(int attempt) {
    int rest = attempt;
    while (Integer.bitCount(rest + 1) != 1) {
      rest -= Integer.highestOneBit(rest) - 1;
    }
    return (rest + 1) / 2;
  }

  private void restart() {
    lowestFirst = !lowestFirst;
    skyline.undoTo(0);
    choices.clear();
    for (int section = 0; section < trouble.length; section++) {
      trouble[section] *= MEMORY;
    }
    for (int block = 0; block < preference.length; block++) {
      preference[block] = timeline.span(block) * (1 + random.nextDouble());
    }
    scanWork += trouble.length + preference.length;
  }

  private boolean descend(long allowedDeadEnds, long work) {
    long deadEnds = 0;
    while (deadEnds < allowedDeadEnds && spent() < work && skyline.mark() < MAX_TRAIL) {
      if (skyline.overfull() != Skyline.NONE) {
        deadEnds++;
        if (!backjump()) {
          return false;
        }
        continue;
      }
      int section = nextSection();
      if (section == Skyline.NONE) {
        return true;
      }
      int block = nextBlock(section);
      if (skyline.isResting(block)) {
        Choice choice = new Choice(block, true, skyline.mark(), new BitSet(), new BitSet());
        choices.push(choice);
        skyline.place(block, choice.changed);
      } else {
        lift(block, new BitSet());
      }
    }
    return false;
  }

  private void lift(int block, BitSet blamed) {
    BitSet changed = new BitSet();
    changed.set(block);
    choices.push(new Choice(block, false, skyline.mark(), changed, blamed));
    skyline.lift(block);
  }

  /** Undoes choices up to the last placement that is to blame, and lifts that block instead. */
  private boolean backjump() {
    trouble[skyline.overfull()]++;
    BitSet blamed = new BitSet();
    addWaiting(conflicts.inSection()[skyline.overfull()], blamed);
    while (!choices.isEmpty()) {
      Choice choice = choices.pop();
      skyline.undoTo(choice.mark);
      if (choice.changed.intersects(blamed)) {
        if (choice.placed) {
          lift(choice.block, blamed);
          return true;
        }
        blamed.or(choice.blamed);
        addWaiting(conflicts.neighbours()[choice.block], blamed);
      }
    }
    return false;
  }

  private void addWaiting(int[] blocks, BitSet set) {
    scanWork += blocks.length;
    for (int block : blocks) {
      if (skyline.isWaiting(block)) {
        set.set(block);
      }
    }
  }

  /** Returns the most pressing section among those in a run with no lower section beside it. */
  private int nextSection() {
    int sections = timeline.sections();
    scanWork += sections;
    int best = Skyline.NONE;
    double bestUrgency = Double.NEGATIVE_INFINITY;
    for (int from = 0, to = 0; from < sections; from = to) {
      long level = skyline.level(from);
      while (to < sections && skyline.level(to) == level) {
        to++;
      }
      boolean valley =
          level != Skyline.FULL
              && (from == 0 || skyline.level(from - 1) > level)
              && (to == sections || skyline.level(to) > level);
      for (int section = from; valley && section < to; section++) {
        double urgency = urgency(section);
        if (urgency > bestUrgency) {
          best = section;
          bestUrgency = urgency;
        }
      }
    }
    return best;
  }

  private double urgency(int section) {
    double options = skyline.choices(section) + (skyline.slack(section) > 0 ? 1 : 0);
    double urgency = (1 + trouble[section]) / options;
    return lowestFirst
        ? -skyline.level(section) - 1 / (1 + urgency)
        : urgency / (1 + skyline.slack(section) / ampleSlack);
  }

  /** Of the lowest blocks in a section, prefers the long-lived, with some chance mixed in. */
  private int nextBlock(int section) {
    int[] blocks = conflicts.inSection()[section];
    scanWork += blocks.length;
    int best = Skyline.NONE;
    for (int block : blocks) {
      if (skyline.isWaiting(block)
          && skyline.floor(block) == skyline.level(section)
          && (best == Skyline.NONE || preference[block] > preference[best])) {
        best = block;
      }
    }
    return best;
  }
}
