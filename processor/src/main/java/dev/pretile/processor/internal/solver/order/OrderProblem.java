package dev.pretile.processor.internal.solver.order;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collection;
import java.util.List;

/** The ops to order, what constrains them, and the buffers that they write and use. */
public final class OrderProblem {
  /** Bytes that are live from the producer's step to the last user's, or to the end if kept. */
  record Buffer(long bytes, int producer, int[] users, boolean kept) {}

  /** An op that must run before another. */
  record Edge(int before, int after) {}

  /** An op's priority and the memory that it works in. */
  record Op(double priority, int memory) {}

  final List<Op> ops = new ArrayList<>();
  final List<Edge> edges = new ArrayList<>();
  final List<Edge> ties = new ArrayList<>();
  final List<Buffer> buffers = new ArrayList<>();
  final BitSet barriers = new BitSet();

  /** Adds an op of priority 0 in memory 0. */
  public int addOp() {
    return addOp(0, 0);
  }

  /**
   * Adds an op and returns its number, counted from 0. Among equally good orders, lower numbers
   * tend to go first.
   *
   * @param priority pulls the op towards the start; only its rank among all priorities matters
   * @param memory which of several memories it works in; each has its peak lowered in its own right
   */
  public int addOp(double priority, int memory) {
    // Adding zero turns -0.0 into 0.0, so that the two share a rank.
    ops.add(new Op(priority + 0.0, memory));
    return ops.size() - 1;
  }

  /** Requires that one op runs before another. */
  public void addEdge(int before, int after) {
    edges.add(new Edge(before, after));
  }

  /** Requires that one op runs before another, and wishes the two to be close. */
  public void addTie(int before, int after) {
    addEdge(before, after);
    ties.add(new Edge(before, after));
  }

  /**
   * Requires that all of one group run before all of another, at a cost linear in their sizes.
   *
   * @return a point between the groups, which is left out of the order; as a buffer's user, it
   *     keeps the buffer live throughout the first group
   */
  public int addBarrier(Collection<Integer> before, Collection<Integer> after) {
    int barrier = addOp();
    barriers.set(barrier);
    for (int op : before) {
      addEdge(op, barrier);
    }
    for (int op : after) {
      addEdge(barrier, op);
    }
    return barrier;
  }

  /** Adds a buffer that is live from its producer to its last user. Users follow the producer. */
  public void addBuffer(long bytes, int producer, int... users) {
    add(new Buffer(bytes, producer, users.clone(), false));
  }

  /** Adds a buffer that is live from its producer to the end. Users follow the producer. */
  public void addKeptBuffer(long bytes, int producer, int... users) {
    add(new Buffer(bytes, producer, users.clone(), true));
  }

  private void add(Buffer buffer) {
    buffers.add(buffer);
    for (int user : buffer.users()) {
      if (user != buffer.producer()) {
        addEdge(buffer.producer(), user);
      }
    }
  }
}
