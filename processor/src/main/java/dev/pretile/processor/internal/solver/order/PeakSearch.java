package dev.pretile.processor.internal.solver.order;

import java.util.BitSet;
import java.util.HashSet;
import java.util.Set;

/**
 * Searches all down-sets, depth first, for an order with a lower peak than the best so far; if it
 * runs out of them, that best is optimal. It ignores priorities and ties.
 *
 * <p>It reaches much wider pieces than {@link ExactSearch}, because an op that fits and frees at
 * least what it writes can run at once, with no other choice tried.
 */
final class PeakSearch {
  private static final int NONE = -1;
  private static final int STATE_WORK = 8;

  private final Piece piece;
  private final Effort effort;
  private final Progress progress;

  /** The starting order, whose positions number the ops in the sets below. */
  private final int[] guide;

  private final int[] position;
  private final BitSet ready = new BitSet();
  private final BitSet done = new BitSet();

  /** Down-sets that cannot be completed below the best peak, nor then below any later best. */
  private final Set<BitSet> deadEnds = new HashSet<>();

  /** At each depth, the position from which to look for the next op to try. */
  private final int[] resume;

  private Scored best;

  PeakSearch(Piece piece, Scored start, Effort effort) {
    this.piece = piece;
    this.effort = effort;
    best = start;
    progress = new Progress(piece);
    guide = start.order();
    position = Dag.positions(guide);
    resume = new int[piece.size() + 1];
    for (int op = 0; op < piece.size(); op++) {
      ready.set(position[op], progress.isReady(op));
    }
  }

  Scored best() {
    return best;
  }

  /** Searches until the target is met or the effort spent; returns whether it proved optimality. */
  boolean run(long target) {
    while (effort.remains() && best.peak() > target) {
      int depth = progress.steps();
      int next = depth == piece.size() ? NONE : choose(depth);
      if (next != NONE) {
        advance(guide[next]);
      } else if (depth == piece.size()) {
        best = Scored.of(piece, progress.order());
        while (progress.steps() > 0) {
          refresh(progress.undo());
        }
        resume[0] = 0;
      } else if (depth == 0) {
        return true;
      } else {
        deadEnds.add((BitSet) done.clone());
        refresh(progress.undo());
      }
    }
    return false;
  }

  private int choose(int depth) {
    boolean firstVisit = resume[depth] == 0;
    int choice = NONE;
    for (int at = ready.nextSetBit(resume[depth]); at >= 0; at = ready.nextSetBit(at + 1)) {
      effort.spend(1);
      if (progress.liveDuring(guide[at]) >= best.peak()) {
        continue;
      }
      if (firstVisit && progress.growth(guide[at]) <= 0) {
        resume[depth] = piece.size();
        return at;
      }
      choice = choice == NONE ? at : choice;
      if (!firstVisit) {
        break;
      }
    }
    resume[depth] = choice + 1;
    return choice;
  }

  private void advance(int op) {
    effort.spend(STATE_WORK + piece.size() / 64 + piece.dag.successors()[op].length);
    progress.run(op);
    refresh(op);
    resume[progress.steps()] = 0;
    if (deadEnds.contains(done)) {
      refresh(progress.undo());
    }
  }

  /** Brings the sets up to date after an op was run or taken back. */
  private void refresh(int op) {
    done.set(position[op], progress.isDone(op));
    ready.set(position[op], progress.isReady(op));
    for (int later : piece.dag.successors()[op]) {
      ready.set(position[later], progress.isReady(later));
    }
  }
}
