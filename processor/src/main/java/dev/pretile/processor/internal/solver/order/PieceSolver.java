package dev.pretile.processor.internal.solver.order;

import java.util.Optional;

/**
 * Holds the best known order of one piece, and improves it one level of the objective at a time.
 */
final class PieceSolver {
  private static final long EXACT_WORK = 30_000;
  private static final long WISH_WORK_PER_OP = 8_000;
  private static final long CUT_WORK_PER_OP = 1_000;
  private static final long PEAK_WORK_PER_OP = 12_000;
  private static final long PEAK_WORK_PER_PAIR = 50;
  private static final long SUM_WORK_PER_OP = 2_000;

  private final Piece piece;

  /** The part of the full effort that this piece gets; below 1 in very large problems. */
  private final double share;

  private final boolean[] cutTried;
  private Scored best;
  private long lowerBound;
  private boolean tooWide;

  PieceSolver(Piece piece, double share) {
    this.piece = piece;
    this.share = share;
    cutTried = new boolean[piece.size()];
    best = StartingOrders.best(piece);
    if (piece.size() == 1) {
      lowerBound = best.peak();
    } else if (piece.hasWishes() && !solvePeakExactly()) {
      best = WishDescent.improve(piece, best.order(), new Effort(work(WISH_WORK_PER_OP)));
    }
  }

  Piece piece() {
    return piece;
  }

  Scored best() {
    return best;
  }

  long lowerBound() {
    return lowerBound;
  }

  /** Lowers the peak until it meets the target or a lower bound, or the effort is spent. */
  void lowerPeak(long target, double peakShare) {
    if (settled(target)) {
      return;
    }
    cutAtPeaks(target);
    if (settled(target) || solvePeakExactly()) {
      return;
    }
    long perOp = Math.min(PEAK_WORK_PER_OP, PEAK_WORK_PER_PAIR * piece.size());
    long work = (long) (peakShare * perOp * piece.size());
    // Short runs come first, as they often reach a bound.
    for (long part : new long[] {work / 32, work / 8, work}) {
      if (!settled(target)) {
        best = new Annealer(piece, best, part).lowerPeak(Math.max(target, lowerBound), part);
        cutAtPeaks(target);
      }
    }
  }

  /** Lowers the sum of live bytes while no step exceeds the cap. */
  void lowerSum(long cap) {
    if (piece.size() == 1) {
      return;
    }
    Optional<Scored> exact =
        tooWide ? Optional.empty() : ExactSearch.lowestSum(piece, cap, exactEffort());
    best =
        exact.isPresent()
            ? exact.get()
            : new Annealer(piece, best, 0).lowerSum(cap, work(SUM_WORK_PER_OP));
  }

  private boolean settled(long target) {
    return best.peak() <= Math.max(target, lowerBound);
  }

  private boolean solvePeakExactly() {
    Optional<Scored> exact =
        tooWide ? Optional.empty() : ExactSearch.lowestPeak(piece, exactEffort());
    tooWide = exact.isEmpty();
    if (exact.isPresent()) {
      best = exact.get();
      lowerBound = best.peak();
    }
    return exact.isPresent();
  }

  /** Bounds the peak by cuts at the fullest steps, and takes any cut that improves the order. */
  private void cutAtPeaks(long target) {
    Effort effort = new Effort(work(CUT_WORK_PER_OP));
    while (effort.remains() && !settled(target)) {
      long[] live = piece.liveBytes(best.order());
      int fullest = -1;
      long most = lowerBound;
      for (int step = 0; step < live.length; step++) {
        if (live[step] > most && !cutTried[best.order()[step]]) {
          fullest = best.order()[step];
          most = live[step];
        }
      }
      if (fullest < 0) {
        return;
      }
      cutTried[fullest] = true;
      Cut cut = Cut.at(piece, fullest, effort);
      lowerBound = Math.max(lowerBound, cut.bytes());
      best = best.orBetter(Scored.of(piece, cut.applyTo(best.order())), 0);
    }
  }

  private Effort exactEffort() {
    return new Effort((long) (share * EXACT_WORK) + 16L * piece.size());
  }

  private long work(long perOp) {
    return (long) (share * perOp * piece.size());
  }
}
