package dev.pretile.processor.internal.solver.order;

/**
 * Finds, in linear time, the places in a valid order where every earlier op must precede every
 * later one. That holds when each sink of the earlier part has an edge to each source of the later.
 */
final class NarrowPoints {
  private final Dag dag;
  private final int[] waiting;
  private final boolean[] isSink;
  private final boolean[] isSource;
  private long sinks;
  private long sources;
  private long edgesBetween;

  private NarrowPoints(Dag dag) {
    this.dag = dag;
    waiting = dag.inDegrees();
    isSink = new boolean[dag.size()];
    isSource = new boolean[dag.size()];
    for (int op = 0; op < dag.size(); op++) {
      if (waiting[op] == 0) {
        setSource(op, true);
      }
    }
  }

  /** Returns the position at which each piece ends, exclusive. */
  static int[] of(Dag dag, int[] order) {
    NarrowPoints sweep = new NarrowPoints(dag);
    IntList ends = new IntList();
    for (int step = 0; step < order.length; step++) {
      sweep.pass(order[step]);
      if (sweep.edgesBetween == sweep.sinks * sweep.sources) {
        ends.add(step + 1);
      }
    }
    return ends.toArray();
  }

  private void pass(int op) {
    setSource(op, false);
    for (int earlier : dag.predecessors()[op]) {
      if (isSink[earlier]) {
        setSink(earlier, false);
      }
    }
    setSink(op, true);
    for (int later : dag.successors()[op]) {
      if (--waiting[later] == 0) {
        setSource(later, true);
      }
    }
  }

  private void setSource(int op, boolean value) {
    int change = value ? 1 : -1;
    isSource[op] = value;
    sources += change;
    edgesBetween += change * count(dag.predecessors()[op], isSink);
  }

  private void setSink(int op, boolean value) {
    int change = value ? 1 : -1;
    isSink[op] = value;
    sinks += change;
    edgesBetween += change * count(dag.successors()[op], isSource);
  }

  private static long count(int[] ops, boolean[] marked) {
    long count = 0;
    for (int op : ops) {
      count += marked[op] ? 1 : 0;
    }
    return count;
  }
}
