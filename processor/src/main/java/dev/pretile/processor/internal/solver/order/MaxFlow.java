package dev.pretile.processor.internal.solver.order;

import java.util.Arrays;

/** Dinic's maximum flow, without recursion. */
final class MaxFlow {
  static final long UNBOUNDED = Long.MAX_VALUE / 2;
  private static final int NONE = -1;

  private final int source;
  private final int sink;
  private final int[] firstEdge;
  private final int[] level;

  // Edge e and its reverse, e ^ 1, are neighbours.
  private int[] nextEdge = new int[64];
  private int[] target = new int[64];
  private long[] capacity = new long[64];
  private int edges;

  MaxFlow(int nodes, int source, int sink) {
    this.source = source;
    this.sink = sink;
    firstEdge = new int[nodes];
    level = new int[nodes];
    Arrays.fill(firstEdge, NONE);
  }

  void addEdge(int from, int to, long limit) {
    if (edges == target.length) {
      nextEdge = Arrays.copyOf(nextEdge, 2 * edges);
      target = Arrays.copyOf(target, 2 * edges);
      capacity = Arrays.copyOf(capacity, 2 * edges);
    }
    link(from, to, limit);
    link(to, from, 0);
  }

  private void link(int from, int to, long limit) {
    nextEdge[edges] = firstEdge[from];
    target[edges] = to;
    capacity[edges] = limit;
    firstEdge[from] = edges++;
  }

  /** Returns the maximum flow, or a smaller one if the effort runs out. */
  long run(Effort effort) {
    long flow = 0;
    while (findLevels() && effort.remains()) {
      effort.spend(edges + level.length);
      flow += blockingFlow(effort);
    }
    return flow;
  }

  /** After a run, whether more could flow to the node: the source's side of a minimum cut. */
  boolean reaches(int node) {
    return level[node] != NONE;
  }

  private boolean findLevels() {
    Arrays.fill(level, NONE);
    int[] queue = new int[level.length];
    int count = 0;
    queue[count++] = source;
    level[source] = 0;
    for (int i = 0; i < count; i++) {
      for (int edge = firstEdge[queue[i]]; edge != NONE; edge = nextEdge[edge]) {
        if (capacity[edge] > 0 && level[target[edge]] == NONE) {
          level[target[edge]] = level[queue[i]] + 1;
          queue[count++] = target[edge];
        }
      }
    }
    return reaches(sink);
  }

  private long blockingFlow(Effort effort) {
    int[] current = firstEdge.clone();
    int[] path = new int[level[sink]];
    long flow = 0;
    int depth = 0;
    while (current[source] != NONE && effort.remains()) {
      int node = depth == 0 ? source : target[path[depth - 1]];
      int edge = current[node];
      if (node == sink) {
        flow += augment(path);
        effort.spend(depth);
        depth = 0;
      } else if (edge == NONE || depth == path.length) {
        int deadEnd = path[--depth];
        current[target[deadEnd ^ 1]] = nextEdge[deadEnd];
      } else if (capacity[edge] > 0 && level[target[edge]] == depth + 1) {
        path[depth++] = edge;
      } else {
        current[node] = nextEdge[edge];
      }
    }
    return flow;
  }

  private long augment(int[] path) {
    long amount = UNBOUNDED;
    for (int edge : path) {
      amount = Math.min(amount, capacity[edge]);
    }
    for (int edge : path) {
      capacity[edge] -= amount;
      capacity[edge ^ 1] += amount;
    }
    return amount;
  }
}
