package dev.pretile.processor.internal.solver.order;

import java.util.Arrays;
import java.util.Comparator;
import java.util.List;

/** Builds good orders of a piece in about linear time, for the searches to start from. */
final class StartingOrders {
  private StartingOrders() {}

  /** Returns the given order, a depth-first one, and the eager form of each. */
  static List<Scored> of(Piece piece) {
    int[] given = new int[piece.size()];
    Arrays.setAll(given, op -> op);
    if (piece.size() == 1) {
      return List.of(Scored.of(piece, given));
    }
    int[] deep = depthFirst(piece);
    return List.of(
        Scored.of(piece, given),
        Scored.of(piece, deep),
        Scored.of(piece, eager(piece, given)),
        Scored.of(piece, eager(piece, deep)));
  }

  /** Runs each op only when it is needed, working back from the most urgent and from the sinks. */
  private static int[] depthFirst(Piece piece) {
    long[] excess = new long[piece.size()];
    int[][] inputs = hungriestFirst(piece, excess);
    int[] nextInput = new int[piece.size()];
    boolean[] done = new boolean[piece.size()];
    IntList order = new IntList();
    IntList path = new IntList();
    for (int root : roots(piece, excess)) {
      path.add(root);
      while (!path.isEmpty()) {
        int op = path.last();
        if (done[op]) {
          path.pop();
        } else if (nextInput[op] < inputs[op].length) {
          path.add(inputs[op][nextInput[op]++]);
        } else {
          done[op] = true;
          order.add(op);
        }
      }
    }
    return order.toArray();
  }

  /** The ops that no successor of the same rank or above will pull in, most urgent first. */
  private static int[] roots(Piece piece, long[] excess) {
    IntList roots = new IntList();
    for (int op = 0; op < piece.size(); op++) {
      boolean pulled = false;
      for (int later : piece.dag.successors()[op]) {
        pulled |= piece.rank[later] >= piece.rank[op];
      }
      if (!pulled) {
        roots.add(op);
      }
    }
    return descending(descending(roots.toArray(), excess), piece.rank);
  }

  /**
   * Sorts each op's predecessors by how far their working memory exceeds their result, which it
   * writes to {@code excess}. In a tree, that is the best order in which to finish subtrees.
   */
  private static int[][] hungriestFirst(Piece piece, long[] excess) {
    int[][] inputs = new int[piece.size()][];
    for (int op = 0; op < piece.size(); op++) {
      inputs[op] = descending(piece.dag.predecessors()[op], excess);
      long held = 0;
      long need = 0;
      for (int input : inputs[op]) {
        held += piece.written[input];
        need = Math.max(need, held + excess[input]);
      }
      excess[op] = Math.max(need - piece.written[op], held);
    }
    return inputs;
  }

  private static int[] descending(int[] ops, long[] key) {
    if (ops.length < 2) {
      return ops;
    }
    Integer[] sorted = new Integer[ops.length];
    for (int i = 0; i < ops.length; i++) {
      sorted[i] = ops[i];
    }
    Arrays.sort(sorted, Comparator.comparingLong(op -> -key[op]));
    int[] result = new int[ops.length];
    for (int i = 0; i < ops.length; i++) {
      result[i] = sorted[i];
    }
    return result;
  }

  /** Follows an order, but runs any op that frees more than it writes as soon as it can. */
  private static int[] eager(Piece piece, int[] guide) {
    Progress progress = new Progress(piece);
    IntList candidates = new IntList();
    for (int next : guide) {
      candidates.add(next);
      while (!candidates.isEmpty()) {
        int op = candidates.pop();
        if (progress.isReady(op) && (op == next || progress.growth(op) < 0)) {
          progress.run(op);
          addAffected(piece, progress, op, candidates);
        }
      }
    }
    return progress.order();
  }

  private static void addAffected(Piece piece, Progress progress, int op, IntList candidates) {
    for (int later : piece.dag.successors()[op]) {
      candidates.add(later);
    }
    for (int buffer : piece.used[op]) {
      if (progress.remainingUsers(buffer) == 1) {
        for (int user : piece.users[buffer]) {
          candidates.add(user);
        }
      }
    }
  }
}
