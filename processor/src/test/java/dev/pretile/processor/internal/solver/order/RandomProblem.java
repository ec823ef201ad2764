package dev.pretile.processor.internal.solver.order;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.TreeSet;
import java.util.stream.IntStream;

/** A random problem that scores orders by the definition, with none of the solver's code. */
final class RandomProblem {
  /** The four costs of an order, which compare in this order. */
  record Cost(long priority, long ties, long peak, long sum) {
    static final Comparator<Cost> BEST_FIRST =
        Comparator.comparingLong(Cost::priority)
            .thenComparingLong(Cost::ties)
            .thenComparingLong(Cost::peak)
            .thenComparingLong(Cost::sum);
  }

  private final int size;
  private final OrderProblem problem = new OrderProblem();
  private final List<Integer> priorities = new ArrayList<>();
  private final List<OrderProblem.Edge> edges = new ArrayList<>();
  private final List<OrderProblem.Edge> ties = new ArrayList<>();
  private final List<OrderProblem.Buffer> buffers = new ArrayList<>();

  RandomProblem(long seed, int size, boolean withWishes) {
    this.size = size;
    Random random = new Random(seed);
    for (int op = 0; op < size; op++) {
      priorities.add(withWishes && random.nextInt(4) == 0 ? 10 * random.nextInt(-2, 3) : 0);
      problem.addOp(priorities.get(op), 0);
    }
    // Edges follow a hidden order, so that the ops' numbers give nothing away.
    List<Integer> hidden = new ArrayList<>(IntStream.range(0, size).boxed().toList());
    Collections.shuffle(hidden, random);
    for (int i = 0; i < size; i++) {
      List<Integer> later = hidden.subList(i + 1, Math.min(size, i + 12));
      addBuffer(random, hidden.get(i), later);
      if (withWishes && !later.isEmpty() && random.nextInt(5) == 0) {
        addTie(hidden.get(i), later.get(random.nextInt(later.size())));
      }
    }
  }

  private void addBuffer(Random random, int producer, List<Integer> later) {
    int count = later.isEmpty() ? 0 : random.nextInt(4);
    int[] users =
        IntStream.range(0, count).map(i -> later.get(random.nextInt(later.size()))).toArray();
    long bytes = random.nextInt(1 << random.nextInt(1, 9));
    boolean kept = random.nextInt(10) == 0;
    if (kept) {
      problem.addKeptBuffer(bytes, producer, users);
    } else {
      problem.addBuffer(bytes, producer, users);
    }
    buffers.add(new OrderProblem.Buffer(bytes, producer, users, kept));
    for (int user : users) {
      edges.add(new OrderProblem.Edge(producer, user));
    }
  }

  private void addTie(int before, int after) {
    problem.addTie(before, after);
    edges.add(new OrderProblem.Edge(before, after));
    ties.add(new OrderProblem.Edge(before, after));
  }

  OrderProblem problem() {
    return problem;
  }

  OrderResult.Order solve() {
    return (OrderResult.Order) OrderSolver.solve(problem);
  }

  boolean isValid(List<Integer> order) {
    return order.stream().sorted().toList().equals(IntStream.range(0, size).boxed().toList())
        && edges.stream().allMatch(e -> order.indexOf(e.before()) < order.indexOf(e.after()));
  }

  Cost cost(List<Integer> order) {
    List<Integer> ranks = new ArrayList<>(new TreeSet<>(priorities));
    long priority = 0;
    for (int step = 0; step < size; step++) {
      priority += (long) step * ranks.indexOf(priorities.get(order.get(step)));
    }
    long distances = 0;
    for (OrderProblem.Edge tie : ties) {
      distances += order.indexOf(tie.after()) - order.indexOf(tie.before());
    }
    long[] live = new long[size];
    for (OrderProblem.Buffer buffer : buffers) {
      int first = order.indexOf(buffer.producer());
      int last = buffer.kept() ? size - 1 : first;
      for (int user : buffer.users()) {
        last = Math.max(last, order.indexOf(user));
      }
      for (int step = first; step <= last; step++) {
        live[step] += buffer.bytes();
      }
    }
    return new Cost(
        priority, distances, Arrays.stream(live).max().orElse(0), Arrays.stream(live).sum());
  }

  /** The best cost of all valid orders. */
  Cost bruteForce() {
    return bestCompletion(new ArrayList<>());
  }

  private Cost bestCompletion(List<Integer> prefix) {
    if (prefix.size() == size) {
      return cost(prefix);
    }
    List<Cost> costs = new ArrayList<>();
    for (int op = 0; op < size; op++) {
      if (isReady(op, prefix)) {
        prefix.add(op);
        costs.add(bestCompletion(prefix));
        prefix.remove(prefix.size() - 1);
      }
    }
    return Collections.min(costs, Cost.BEST_FIRST);
  }

  private boolean isReady(int op, List<Integer> done) {
    return !done.contains(op)
        && edges.stream().noneMatch(edge -> edge.after() == op && !done.contains(edge.before()));
  }
}
