package dev.pretile.processor.internal.solver.order;

/**
 * The ops between two narrow points, whose order affects no other piece. They are numbered from 0
 * in a valid order.
 */
final class Piece {
  /** Each op's number in the whole problem. */
  final int[] ids;

  final Dag dag;

  /** What one step's delay of each op adds to the priority cost. */
  final long[] rank;

  /** What one step's delay of each op adds to the distances of ties. */
  final long[] tension;

  /** The bytes live on entry. */
  final long entryBytes;

  /** The bytes that each op brings to life. */
  final long[] written;

  /** The size of each buffer that dies in this piece. */
  final long[] bytes;

  /** For each such buffer, the ops of which the last frees it, ascending. */
  final int[][] users;

  /** For each op, the buffers that it is a user of. */
  final int[][] used;

  Piece(
      int[] ids,
      Dag dag,
      long[] rank,
      long[] tension,
      long entryBytes,
      long[] written,
      long[] bytes,
      int[][] users) {
    this.ids = ids;
    this.dag = dag;
    this.rank = rank;
    this.tension = tension;
    this.entryBytes = entryBytes;
    this.written = written;
    this.bytes = bytes;
    this.users = users;
    IntList[] lists = IntList.many(ids.length);
    for (int buffer = 0; buffer < users.length; buffer++) {
      for (int op : users[buffer]) {
        lists[op].add(buffer);
      }
    }
    used = IntList.toSets(lists);
  }

  int size() {
    return ids.length;
  }

  /** Whether priorities or ties prefer some orders to others. */
  boolean hasWishes() {
    for (int op = 1; op < size(); op++) {
      if (rank[op] != rank[0] || tension[op] != tension[0]) {
        return true;
      }
    }
    return false;
  }

  /** Returns how many users each buffer has. */
  int[] userCounts() {
    int[] counts = new int[users.length];
    for (int buffer = 0; buffer < counts.length; buffer++) {
      counts[buffer] = users[buffer].length;
    }
    return counts;
  }

  /** Returns the bytes live at each step of an order. */
  long[] liveBytes(int[] order) {
    int[] remaining = userCounts();
    long[] live = new long[order.length];
    long held = entryBytes;
    for (int step = 0; step < order.length; step++) {
      held += written[order[step]];
      live[step] = held;
      for (int buffer : used[order[step]]) {
        if (--remaining[buffer] == 0) {
          held -= bytes[buffer];
        }
      }
    }
    return live;
  }
}
