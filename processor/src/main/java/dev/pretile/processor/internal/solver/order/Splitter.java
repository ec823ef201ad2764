package dev.pretile.processor.internal.solver.order;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.TreeSet;

/** Cuts a problem into pieces at its narrow points. Its arrays are indexed by position. */
final class Splitter {
  private final OrderProblem problem;
  private final Dag dag;
  private final int[] order;
  private final int[] position;
  private final long[] rank;
  private final long[] tension;
  private final long[] written;

  /** The buffers whose last user is at each position. */
  private final IntList[] dying;

  private long held;

  private Splitter(OrderProblem problem, Dag dag, int[] order) {
    this.problem = problem;
    this.dag = dag;
    this.order = order;
    position = Dag.positions(order);
    rank = new long[order.length];
    tension = new long[order.length];
    written = new long[order.length];
    dying = IntList.many(order.length);
    weighWishes();
    placeBuffers();
  }

  static List<Piece> split(OrderProblem problem, Dag dag, int[] order) {
    Splitter splitter = new Splitter(problem, dag, order);
    List<Piece> pieces = new ArrayList<>();
    int start = 0;
    for (int end : NarrowPoints.of(dag, order)) {
      pieces.add(splitter.nextPiece(start, end));
      start = end;
    }
    return pieces;
  }

  private void weighWishes() {
    TreeSet<Double> distinct = new TreeSet<>();
    for (int op = 0; op < order.length; op++) {
      if (!problem.barriers.get(op)) {
        distinct.add(problem.ops.get(op).priority());
      }
    }
    Double[] priorities = distinct.toArray(new Double[0]);
    for (int op = 0; op < order.length; op++) {
      if (!problem.barriers.get(op)) {
        rank[position[op]] = Arrays.binarySearch(priorities, problem.ops.get(op).priority());
      }
    }
    for (OrderProblem.Edge tie : problem.ties) {
      tension[position[tie.before()]]--;
      tension[position[tie.after()]]++;
    }
  }

  private void placeBuffers() {
    for (int index = 0; index < problem.buffers.size(); index++) {
      OrderProblem.Buffer buffer = problem.buffers.get(index);
      int last = position[buffer.producer()];
      written[last] += buffer.bytes();
      for (int user : buffer.users()) {
        last = Math.max(last, position[user]);
      }
      if (!buffer.kept() && buffer.bytes() > 0) {
        dying[last].add(index);
      }
    }
  }

  private Piece nextPiece(int start, int end) {
    long entryBytes = held;
    int[][] predecessors = new int[end - start][];
    int[][] successors = new int[end - start][];
    IntList buffers = new IntList();
    for (int at = start; at < end; at++) {
      predecessors[at - start] = within(dag.predecessors()[order[at]], start, end);
      successors[at - start] = within(dag.successors()[order[at]], start, end);
      held += written[at];
      for (int i = 0; i < dying[at].size(); i++) {
        buffers.add(dying[at].get(i));
      }
    }
    long[] bytes = new long[buffers.size()];
    int[][] users = new int[buffers.size()][];
    for (int i = 0; i < bytes.length; i++) {
      OrderProblem.Buffer buffer = problem.buffers.get(buffers.get(i));
      bytes[i] = buffer.bytes();
      int[] holders = buffer.users().length == 0 ? new int[] {buffer.producer()} : buffer.users();
      users[i] = within(holders, start, end);
      held -= bytes[i];
    }
    return new Piece(
        Arrays.copyOfRange(order, start, end),
        new Dag(predecessors, successors),
        Arrays.copyOfRange(rank, start, end),
        Arrays.copyOfRange(tension, start, end),
        entryBytes,
        Arrays.copyOfRange(written, start, end),
        bytes,
        users);
  }

  /** Renumbers those of the ops that lie in a piece, and drops the others. */
  private int[] within(int[] ops, int start, int end) {
    IntList local = new IntList();
    for (int op : ops) {
      if (position[op] >= start && position[op] < end) {
        local.add(position[op] - start);
      }
    }
    return local.toSet();
  }
}
