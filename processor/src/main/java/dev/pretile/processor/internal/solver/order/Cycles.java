package dev.pretile.processor.internal.solver.order;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Finds a short cycle in each strongly connected component, by Kosaraju's two searches. */
final class Cycles {
  private static final int NONE = -1;

  private Cycles() {}

  static List<List<Integer>> of(Dag graph) {
    int[] component = new int[graph.size()];
    Arrays.fill(component, NONE);
    List<List<Integer>> cycles = new ArrayList<>();
    IntList finished = finishingOrder(graph);
    while (!finished.isEmpty()) {
      int root = finished.pop();
      if (component[root] == NONE) {
        claim(graph, root, component);
        List<Integer> cycle = shortestCycle(graph, root, component);
        if (!cycle.isEmpty()) {
          Collections.rotate(cycle, -cycle.indexOf(Collections.min(cycle)));
          cycles.add(cycle);
        }
      }
    }
    cycles.sort(Comparator.comparing(cycle -> cycle.get(0)));
    return cycles;
  }

  private static IntList finishingOrder(Dag graph) {
    IntList finished = new IntList();
    IntList path = new IntList();
    boolean[] seen = new boolean[graph.size()];
    int[] nextEdge = new int[graph.size()];
    for (int root = 0; root < graph.size(); root++) {
      if (!seen[root]) {
        path.add(root);
      }
      while (!path.isEmpty()) {
        int op = path.last();
        seen[op] = true;
        int[] successors = graph.successors()[op];
        if (nextEdge[op] == successors.length) {
          finished.add(path.pop());
        } else if (!seen[successors[nextEdge[op]++]]) {
          path.add(successors[nextEdge[op] - 1]);
        }
      }
    }
    return finished;
  }

  private static void claim(Dag graph, int root, int[] component) {
    IntList pending = new IntList();
    pending.add(root);
    component[root] = root;
    while (!pending.isEmpty()) {
      for (int op : graph.predecessors()[pending.pop()]) {
        if (component[op] == NONE) {
          component[op] = root;
          pending.add(op);
        }
      }
    }
  }

  /** Searches backwards, so that following the links from the end gives the cycle forwards. */
  private static List<Integer> shortestCycle(Dag graph, int root, int[] component) {
    Map<Integer, Integer> next = new HashMap<>();
    Deque<Integer> pending = new ArrayDeque<>(List.of(root));
    while (!pending.isEmpty() && !next.containsKey(root)) {
      int op = pending.remove();
      for (int earlier : graph.predecessors()[op]) {
        if (component[earlier] == root && next.putIfAbsent(earlier, op) == null) {
          pending.add(earlier);
        }
      }
    }
    List<Integer> cycle = new ArrayList<>();
    for (Integer op = next.remove(root); op != null; op = next.remove(op)) {
      cycle.add(op);
    }
    return cycle;
  }
}
