package dev.pretile.processor.internal.solver.order;

import java.util.SplittableRandom;

/**
 * Anneals an order on a power of its live bytes: the first for the sum, a high one for the peak.
 */
final class Annealer {
  private static final int STAGES = 20;

  // The temperature, as the relative rise in one step's live bytes that is still accepted.
  private static final double HOT = 0.04;
  private static final double COLD = 0.003;

  // The power goes from 4 to 64 as the order cools: first all steps count, at last only the top.
  private static final int FIRST_SQUARINGS = 2;
  private static final int LAST_SQUARINGS = 6;

  /** Moves go up to two to this power of steps, with each power of two equally likely. */
  private static final int REACH_BITS = 7;

  /** The work of a move, beyond one unit for each step of its window. */
  private static final int MOVE_OVERHEAD = 6;

  private final Piece piece;
  private final Arrangement arrangement;
  private final SplittableRandom random;
  private final int reachBits;
  private Scored best;

  /** How many steps hold at least the best peak so far; at none, the order is a new best. */
  private int stepsAtPeak;

  Annealer(Piece piece, Scored start, long seed) {
    this.piece = piece;
    arrangement = new Arrangement(piece, start.order());
    random = new SplittableRandom(seed);
    reachBits = Math.min(REACH_BITS, 32 - Integer.numberOfLeadingZeros(piece.size()));
    best = start;
    countStepsAtPeak();
  }

  /** Returns the order of lowest peak met on the way; stops early at the target. */
  Scored lowerPeak(long target, long work) {
    for (int stage = 0; stage < STAGES && best.peak() > target; stage++) {
      int squarings = FIRST_SQUARINGS + stage * (LAST_SQUARINGS - FIRST_SQUARINGS + 1) / STAGES;
      double temperature = HOT * StrictMath.pow(COLD / HOT, stage / (STAGES - 1.0));
      Effort effort = new Effort(work / STAGES);
      double scale = 1.0 / best.peak();
      while (effort.remains() && best.peak() > target) {
        if (propose(effort)) {
          settlePeak(scale, squarings, temperature * (1 << squarings));
        }
        if (stepsAtPeak == 0) {
          best = Scored.of(piece, arrangement.order());
          countStepsAtPeak();
          effort.spend(piece.size());
        }
      }
    }
    return best;
  }

  private void settlePeak(double scale, int squarings, double temperature) {
    double before = 0;
    double after = 0;
    int atPeak = stepsAtPeak;
    long peak = best.peak();
    for (int i = 0; i < arrangement.length(); i++) {
      long old = arrangement.live(arrangement.start() + i);
      long proposed = arrangement.proposedLive(i);
      before += power(old * scale, squarings);
      after += power(proposed * scale, squarings);
      atPeak += (proposed >= peak ? 1 : 0) - (old >= peak ? 1 : 0);
    }
    if (after - before > temperature * random.nextDouble() * before / arrangement.length()) {
      arrangement.reject();
      return;
    }
    arrangement.accept();
    stepsAtPeak = atPeak;
  }

  /** Takes only moves that lower the sum and keep every step within the cap. */
  Scored lowerSum(long cap, long work) {
    Effort effort = new Effort(work);
    while (effort.remains()) {
      if (propose(effort)) {
        long change = 0;
        long highest = 0;
        for (int i = 0; i < arrangement.length(); i++) {
          change += arrangement.proposedLive(i) - arrangement.live(arrangement.start() + i);
          highest = Math.max(highest, arrangement.proposedLive(i));
        }
        if (change < 0 && highest <= cap) {
          arrangement.accept();
        } else {
          arrangement.reject();
        }
      }
    }
    return Scored.of(piece, arrangement.order());
  }

  private boolean propose(Effort effort) {
    // One draw gives the op, the scale of the distance, the distance and the direction.
    long bits = random.nextLong();
    int from = (int) (((bits >>> 32) * piece.size()) >>> 32);
    int scale = (int) ((((bits >>> 20) & 0xfff) * reachBits) >>> 12);
    int distance = 1 + ((int) (bits >>> 1) & ((2 << scale) - 1));
    int to =
        (bits & 1) == 0
            ? Math.max(0, from - distance)
            : Math.min(piece.size() - 1, from + distance);
    effort.spend(MOVE_OVERHEAD + Math.abs(to - from));
    return arrangement.propose(from, to);
  }

  private void countStepsAtPeak() {
    stepsAtPeak = 0;
    for (int step = 0; step < piece.size(); step++) {
      stepsAtPeak += arrangement.live(step) >= best.peak() ? 1 : 0;
    }
  }

  private static double power(double base, int squarings) {
    double result = base;
    for (int i = 0; i < squarings; i++) {
      result *= result;
    }
    return result;
  }
}
