package dev.pretile.processor.internal.solver.order;

import java.util.List;
import java.util.PriorityQueue;

/** The hard edges between ops, without repeats, in both directions. */
record Dag(int[][] predecessors, int[][] successors) {
  static Dag of(int size, List<OrderProblem.Edge> edges) {
    IntList[] predecessors = IntList.many(size);
    IntList[] successors = IntList.many(size);
    for (OrderProblem.Edge edge : edges) {
      predecessors[edge.after()].add(edge.before());
      successors[edge.before()].add(edge.after());
    }
    return new Dag(IntList.toSets(predecessors), IntList.toSets(successors));
  }

  int size() {
    return predecessors.length;
  }

  /** Returns how many predecessors each op has. */
  int[] inDegrees() {
    int[] degrees = new int[size()];
    for (int op = 0; op < degrees.length; op++) {
      degrees[op] = predecessors[op].length;
    }
    return degrees;
  }

  /** Returns the valid order closest to the ops' numbering. A cycle leaves it short. */
  int[] stableOrder() {
    int[] waiting = inDegrees();
    PriorityQueue<Integer> ready = new PriorityQueue<>();
    for (int op = 0; op < waiting.length; op++) {
      if (waiting[op] == 0) {
        ready.add(op);
      }
    }
    IntList order = new IntList();
    while (!ready.isEmpty()) {
      int op = ready.remove();
      order.add(op);
      for (int next : successors[op]) {
        if (--waiting[next] == 0) {
          ready.add(next);
        }
      }
    }
    return order.toArray();
  }

  /** Returns the position of each op in an order. */
  static int[] positions(int[] order) {
    int[] positions = new int[order.length];
    for (int i = 0; i < order.length; i++) {
      positions[order[i]] = i;
    }
    return positions;
  }
}
