package dev.pretile.processor.internal.solver.order;

import java.util.Arrays;

/**
 * Lowers the cost of priorities, then of ties, by sliding each op to its best place. An op that
 * meets one that it may not pass takes it along. Both costs are linear in the positions, so one
 * sweep prices every distance.
 */
final class WishDescent {
  private final Piece piece;
  private final int[] order;
  private final Effort effort;

  /** How far an op may slide at once, so that every op gets its turn within the effort. */
  private final long reach;

  /** The slide in which each op was last carried, or was seen to be in the way. */
  private final int[] carried;

  private int slide;

  private WishDescent(Piece piece, int[] order, Effort effort) {
    this.piece = piece;
    this.order = order.clone();
    this.effort = effort;
    reach = Math.max(16, effort.left() / (4L * order.length));
    carried = new int[order.length];
  }

  static Scored improve(Piece piece, int[] order, Effort effort) {
    WishDescent descent = new WishDescent(piece, order, effort);
    boolean improved = true;
    while (improved) {
      improved = false;
      for (int from = 0; from < order.length && effort.remains(); from++) {
        improved |= descent.slide(from, -1);
        improved |= descent.slide(order.length - 1 - from, 1);
      }
    }
    return Scored.of(piece, descent.order);
  }

  private boolean slide(int from, int direction) {
    int to = bestEnd(from, direction);
    int low = Math.min(from, to);
    int[] window = Arrays.copyOfRange(order, low, Math.max(from, to) + 1);
    int at = low;
    for (boolean moved : new boolean[] {direction < 0, direction > 0}) {
      for (int op : window) {
        if ((carried[op] == slide) == moved) {
          order[at++] = op;
        }
      }
    }
    return to != from;
  }

  private int bestEnd(int from, int direction) {
    int[][] blocked = direction > 0 ? piece.dag.successors() : piece.dag.predecessors();
    carried[order[from]] = ++slide;
    long count = 0;
    long rank = 0;
    long tension = 0;
    long priorityChange = 0;
    long tieChange = 0;
    int best = from;
    int at = from;
    for (; at >= 0 && at < order.length && Math.abs(at - from) <= reach; at += direction) {
      int op = order[at];
      if (carried[op] == slide) {
        count++;
        rank += piece.rank[op];
        tension += piece.tension[op];
        effort.spend(blocked[op].length);
        for (int other : blocked[op]) {
          carried[other] = slide;
        }
        continue;
      }
      // The changes are counted from the best end so far.
      priorityChange += direction * (rank - count * piece.rank[op]);
      tieChange += direction * (tension - count * piece.tension[op]);
      if (priorityChange < 0 || (priorityChange == 0 && tieChange < 0)) {
        best = at;
        priorityChange = 0;
        tieChange = 0;
      }
    }
    effort.spend(Math.abs(at - from));
    return best;
  }
}
