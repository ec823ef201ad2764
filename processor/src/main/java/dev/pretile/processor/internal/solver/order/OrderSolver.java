package dev.pretile.processor.internal.solver.order;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.List;

/**
 * Finds a valid order that minimises, in turn: the sum of priority rank times position, the
 * distances of ties, the peak of live bytes, and their sum.
 */
public final class OrderSolver {
  private final OrderProblem problem;
  private final List<PieceSolver> pieces = new ArrayList<>();

  /** The highest settled peak among the pieces that work in each memory. */
  private final long[] memoryPeaks;

  private OrderSolver(OrderProblem problem, List<Piece> split) {
    this.problem = problem;
    for (Piece piece : split) {
      pieces.add(new PieceSolver(piece, problem.ops.size()));
    }
    int memories = 1;
    for (OrderProblem.Op op : problem.ops) {
      memories = Math.max(memories, op.memory() + 1);
    }
    memoryPeaks = new long[memories];
  }

  /** Solves a problem. The same problem always gives the same result. */
  public static OrderResult solve(OrderProblem problem) {
    Dag dag = Dag.of(problem.ops.size(), problem.edges);
    int[] order = dag.stableOrder();
    if (order.length < dag.size()) {
      return contradiction(problem, dag);
    }
    OrderSolver solver = new OrderSolver(problem, Splitter.split(problem, dag, order));
    solver.lowerPeaks();
    for (PieceSolver piece : solver.pieces) {
      piece.lowerSum(solver.cap(piece));
    }
    return solver.result();
  }

  private static OrderResult contradiction(OrderProblem problem, Dag dag) {
    return new OrderResult.Contradiction(
        Cycles.of(dag).stream()
            .map(cycle -> cycle.stream().filter(op -> !problem.barriers.get(op)).toList())
            .toList());
  }

  /** Takes the fullest piece first, as the others need only get below what it reaches. */
  private void lowerPeaks() {
    List<PieceSolver> fullestFirst = new ArrayList<>(pieces);
    fullestFirst.sort(Comparator.comparingLong(piece -> -piece.best().peak()));
    for (PieceSolver piece : pieces) {
      raisePeaks(piece, piece.lowerBound());
    }
    long searchedOps = 0;
    for (PieceSolver piece : fullestFirst) {
      if (piece.best().peak() > cap(piece)) {
        searchedOps += piece.piece().size();
        piece.lowerPeak(cap(piece), searchedOps);
      }
      raisePeaks(piece, piece.best().peak());
    }
  }

  private void raisePeaks(PieceSolver piece, long peak) {
    for (int op : piece.piece().ids) {
      int memory = problem.ops.get(op).memory();
      memoryPeaks[memory] = Math.max(memoryPeaks[memory], peak);
    }
  }

  /** The most that a piece may hold without raising the peak of a memory that it works in. */
  private long cap(PieceSolver piece) {
    long cap = Long.MAX_VALUE;
    for (int op : piece.piece().ids) {
      cap = Math.min(cap, memoryPeaks[problem.ops.get(op).memory()]);
    }
    return cap;
  }

  private OrderResult result() {
    BitSet barriers = problem.barriers;
    List<Integer> ops = new ArrayList<>();
    long peak = 0;
    long lowerBound = 0;
    for (PieceSolver piece : pieces) {
      for (int local : piece.best().order()) {
        int op = piece.piece().ids[local];
        if (!barriers.get(op)) {
          ops.add(op);
        }
      }
      peak = Math.max(peak, piece.best().peak());
      lowerBound = Math.max(lowerBound, piece.lowerBound());
    }
    return new OrderResult.Order(List.copyOf(ops), peak, lowerBound);
  }
}
