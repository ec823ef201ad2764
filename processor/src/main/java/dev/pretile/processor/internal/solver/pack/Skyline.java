package dev.pretile.processor.internal.solver.pack;

import java.util.BitSet;

/**
 * A packing that is built from the bottom up under a ceiling. Each waiting block has a floor, below
 * which it cannot go; a section is overfull when its waiting blocks do not fit above the lowest of
 * their floors.
 */
final class Skyline {
  static final int NONE = -1;

  /** The level of a section in which nothing waits. */
  static final long FULL = Long.MAX_VALUE;

  private static final long RESTING = 0;
  private static final long LIFTED = 1;
  private static final long PLACED = 2;

  // The arrays' numbers in the trail.
  private static final int FLOOR = 0;
  private static final int STATE = 1;
  private static final int LEVEL = 2;
  private static final int AT_LEVEL = 3;
  private static final int WAITING = 4;

  private final Timeline timeline;
  private final Conflicts conflicts;
  private final long ceiling;
  private final long[] floor;
  private final long[] state;

  /** The lowest floor among each section's waiting blocks, and how many have it. */
  private final long[] level;

  private final long[] atLevel;

  /** The total size of each section's waiting blocks. */
  private final long[] waiting;

  private final Trail trail;
  private int overfull = NONE;
  private long work;

  Skyline(Timeline timeline, Conflicts conflicts, long ceiling) {
    this.timeline = timeline;
    this.conflicts = conflicts;
    this.ceiling = ceiling;
    floor = new long[timeline.blocks()];
    state = new long[timeline.blocks()];
    level = new long[timeline.sections()];
    atLevel = new long[timeline.sections()];
    waiting = timeline.load.clone();
    for (int section = 0; section < level.length; section++) {
      atLevel[section] = conflicts.inSection()[section].length;
    }
    trail = new Trail(floor, state, level, atLevel, waiting);
  }

  long level(int section) {
    return level[section];
  }

  /** How many waiting blocks could be the next in a section. */
  long choices(int section) {
    return atLevel[section];
  }

  /** How much of a section may still be left empty. */
  long slack(int section) {
    return ceiling - level[section] - waiting[section];
  }

  /** A placed block's offset, or the lowest that a waiting one can get. */
  long floor(int block) {
    return floor[block];
  }

  boolean isWaiting(int block) {
    return state[block] != PLACED;
  }

  /** Whether a waiting block's floor is the ground or the top of a placed block. */
  boolean isResting(int block) {
    return state[block] == RESTING;
  }

  /** A section that has become overfull since the last undo, or {@link #NONE}. */
  int overfull() {
    return overfull;
  }

  long work() {
    return work;
  }

  long[] offsets() {
    return floor.clone();
  }

  int mark() {
    return trail.mark();
  }

  void undoTo(int mark) {
    trail.undoTo(mark);
    overfull = NONE;
  }

  /** Fixes a block at its floor, and notes in {@code changed} whose floors that raises. */
  void place(int block, BitSet changed) {
    long top = floor[block] + timeline.size[block];
    trail.set(STATE, block, PLACED);
    for (int section = timeline.start[block]; section < timeline.end[block]; section++) {
      trail.set(WAITING, section, waiting[section] - timeline.size[block]);
    }
    leaveLevel(block, floor[block]);
    work += conflicts.neighbours()[block].length;
    for (int other : conflicts.neighbours()[block]) {
      if (overfull == NONE && isWaiting(other) && floor[other] <= top) {
        trail.set(STATE, other, RESTING);
        raise(other, top);
        changed.set(other);
      }
    }
  }

  /** Rules out a block's floor. It must then come to rest on a neighbour that is still waiting. */
  void lift(int block) {
    long lowestTop = ceiling;
    work += conflicts.neighbours()[block].length;
    for (int other : conflicts.neighbours()[block]) {
      if (isWaiting(other)) {
        lowestTop = Math.min(lowestTop, floor[other] + timeline.size[other]);
      }
    }
    trail.set(STATE, block, LIFTED);
    raise(block, lowestTop);
  }

  private void raise(int block, long newFloor) {
    long old = floor[block];
    if (newFloor > old) {
      trail.set(FLOOR, block, newFloor);
      leaveLevel(block, old);
    }
    if (newFloor + timeline.size[block] > ceiling && overfull == NONE) {
      overfull = timeline.start[block];
    }
  }

  private void leaveLevel(int block, long oldFloor) {
    work += timeline.span(block);
    for (int section = timeline.start[block]; section < timeline.end[block]; section++) {
      if (level[section] == oldFloor) {
        trail.set(AT_LEVEL, section, atLevel[section] - 1);
        if (atLevel[section] == 0) {
          findLevel(section);
        }
      }
    }
  }

  private void findLevel(int section) {
    long lowest = FULL;
    long count = 0;
    work += conflicts.inSection()[section].length;
    for (int block : conflicts.inSection()[section]) {
      if (isWaiting(block) && floor[block] <= lowest) {
        count = floor[block] == lowest ? count + 1 : 1;
        lowest = floor[block];
      }
    }
    trail.set(LEVEL, section, lowest);
    trail.set(AT_LEVEL, section, count);
    if (lowest != FULL && slack(section) < 0 && overfull == NONE) {
      overfull = section;
    }
  }
}
