package dev.pretile.processor.internal.solver.order;

import static com.google.common.truth.Truth.assertThat;

import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

final class OrderSolverTest {
  private final OrderProblem problem = new OrderProblem();

  @Test
  void equallyGoodOpsKeepTheirOrder() {
    List<Integer> ops = addOps(40);
    ops.forEach(op -> problem.addBuffer(8, op));

    assertThat(solve().ops()).isEqualTo(ops);
  }

  @Test
  void aPriorityPullsItsAncestorsForward() {
    addOps(30);
    int parent = problem.addOp();
    int urgent = problem.addOp(0.001, 0);
    problem.addEdge(parent, urgent);

    assertThat(solve().ops().subList(0, 2)).containsExactly(parent, urgent).inOrder();
  }

  @Test
  void negativeZeroIsNoPriority() {
    problem.addOp(-0.0, 0);
    problem.addOp(0.0, 0);

    assertThat(solve().ops()).containsExactly(0, 1).inOrder();
  }

  @Test
  void tiesInAWideProblemEndUpAdjacent() {
    addOps(200);
    for (int op = 0; op < 100; op += 7) {
      problem.addTie(op, 199 - op);
    }

    List<Integer> order = solve().ops();
    for (int op = 0; op < 100; op += 7) {
      assertThat(order.get(order.indexOf(op) + 1)).isEqualTo(199 - op);
    }
  }

  @Test
  void aBarrierOutranksPrioritiesAndCanHoldABuffer() {
    int late = problem.addOp(9, 0);
    List<Integer> early = addOps(2);
    int barrier = problem.addBarrier(early, List.of(late));
    problem.addBuffer(10, early.get(0), barrier);
    problem.addBuffer(7, early.get(1));

    assertThat(solve()).isEqualTo(new OrderResult.Order(List.of(2, 1, 0), 10, 10));
  }

  @Test
  void eachMemoryGetsItsOwnLowestPeak() {
    int huge = problem.addOp(0, 0);
    problem.addBuffer(1000, huge);
    // Of two chains, the one with the spike should go first, though that raises the sum.
    List<Integer> ops = IntStream.range(0, 6).mapToObj(i -> problem.addOp(0, 1)).toList();
    problem.addEdge(huge, ops.get(0));
    problem.addEdge(huge, ops.get(3));
    problem.addBuffer(0, ops.get(0), ops.get(1));
    problem.addBuffer(0, ops.get(1), ops.get(2));
    problem.addKeptBuffer(1, ops.get(2));
    problem.addBuffer(50, ops.get(3), ops.get(4));
    problem.addBuffer(0, ops.get(4), ops.get(5));
    problem.addKeptBuffer(9, ops.get(4));

    List<Integer> order = solve().ops();
    assertThat(order.indexOf(ops.get(4))).isLessThan(order.indexOf(ops.get(2)));
  }

  @Test
  void eachContradictionIsShownAsACycle() {
    addOps(7);
    int[][] edges = {{0, 1}, {1, 2}, {2, 3}, {3, 1}, {3, 4}, {4, 4}, {5, 6}};
    for (int[] edge : edges) {
      problem.addEdge(edge[0], edge[1]);
    }
    problem.addBarrier(List.of(6), List.of(5));

    assertThat(OrderSolver.solve(problem))
        .isEqualTo(
            new OrderResult.Contradiction(List.of(List.of(1, 2, 3), List.of(4), List.of(5, 6))));
  }

  @Test
  void aVeryLongCycleIsFound() {
    List<Integer> ops = addOps(100_000);
    ops.forEach(op -> problem.addEdge(op, (op + 1) % ops.size()));

    assertThat(OrderSolver.solve(problem)).isEqualTo(new OrderResult.Contradiction(List.of(ops)));
  }

  @Test
  void aVeryWideLadderIsSolved() {
    int rungs = 25_000;
    List<Integer> leaves = addOps(rungs);
    List<Integer> sums = addOps(rungs);
    for (int i = 0; i < rungs; i++) {
      problem.addBuffer(4, leaves.get(i), sums.get(i));
      problem.addBuffer(4, sums.get(i), sums.get(Math.min(i + 1, rungs - 1)));
    }

    OrderResult.Order order = solve();
    assertThat(order.peak()).isEqualTo(12);
    assertThat(order.optimal()).isTrue();
  }

  private List<Integer> addOps(int count) {
    return IntStream.range(0, count).mapToObj(i -> problem.addOp()).toList();
  }

  private OrderResult.Order solve() {
    return (OrderResult.Order) OrderSolver.solve(problem);
  }
}
