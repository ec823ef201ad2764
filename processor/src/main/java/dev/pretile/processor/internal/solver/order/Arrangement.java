package dev.pretile.processor.internal.solver.order;

/**
 * An order under local search, with its live bytes kept up to date. A move slides one op across a
 * window, taking along the ops that it may not pass; its price is linear in the window's length.
 */
final class Arrangement {
  private final Piece piece;
  private final boolean hasWishes;
  private final int[] order;
  private final long[] live;

  /** For each op, its buffers that have other users too; only these can change their last user. */
  private final int[][] shared;

  private final int[] lastUser;

  /** The bytes freed after each op. */
  private final long[] freed;

  // The proposed move: the window's new ops and live bytes, and the buffers that change hands.
  private final int[] newOrder;
  private final long[] newLive;
  private final int[] handedBuffers;
  private final int[] handedFrom;
  private int handed;
  private int start;
  private int length;

  /** The move in which each op was last carried, or was seen to be in the way. */
  private final int[] carried;

  /** The move in which each op was last put in the front part of the window. */
  private final int[] inFront;

  private int move;

  Arrangement(Piece piece, int[] initial) {
    int size = piece.size();
    this.piece = piece;
    hasWishes = piece.hasWishes();
    order = initial.clone();
    live = piece.liveBytes(order);
    shared = new int[size][];
    lastUser = new int[piece.bytes.length];
    freed = new long[size];
    newOrder = new int[size];
    newLive = new long[size];
    handedBuffers = new int[piece.bytes.length];
    handedFrom = new int[piece.bytes.length];
    carried = new int[size];
    inFront = new int[size];
    for (int op : order) {
      IntList buffers = new IntList();
      for (int buffer : piece.used[op]) {
        lastUser[buffer] = op;
        if (piece.users[buffer].length > 1) {
          buffers.add(buffer);
        }
      }
      shared[op] = buffers.toArray();
    }
    for (int buffer = 0; buffer < lastUser.length; buffer++) {
      freed[lastUser[buffer]] += piece.bytes[buffer];
    }
  }

  int[] order() {
    return order.clone();
  }

  long live(int step) {
    return live[step];
  }

  /** The first step of the proposed window. */
  int start() {
    return start;
  }

  /** The number of steps in the proposed window. */
  int length() {
    return length;
  }

  /** The bytes that would be live at an offset in the proposed window. */
  long proposedLive(int offset) {
    return newLive[offset];
  }

  /**
   * Proposes to slide the op at one step to another. If this returns true, {@link #accept} or
   * {@link #reject} must follow; if not, the move changes nothing or alters the cost of wishes.
   */
  boolean propose(int from, int to) {
    move++;
    start = Math.min(from, to);
    length = Math.abs(to - from) + 1;
    int carriedCount = markCarried(from, to);
    if (carriedCount == length) {
      return false;
    }
    int frontCount = to < from ? carriedCount : length - carriedCount;
    partition(to < from, frontCount);
    if (hasWishes && (shifts(piece.rank) || shifts(piece.tension))) {
      return false;
    }
    handOver(frontCount);
    long held = live[start] - piece.written[order[start]];
    for (int i = 0; i < length; i++) {
      held += piece.written[newOrder[i]];
      newLive[i] = held;
      held -= freed[newOrder[i]];
    }
    return true;
  }

  void accept() {
    System.arraycopy(newOrder, 0, order, start, length);
    System.arraycopy(newLive, 0, live, start, length);
  }

  void reject() {
    for (int i = 0; i < handed; i++) {
      setLastUser(handedBuffers[i], handedFrom[i]);
    }
  }

  private int markCarried(int from, int to) {
    int direction = to > from ? 1 : -1;
    int[][] blocked = to > from ? piece.dag.successors() : piece.dag.predecessors();
    carried[order[from]] = move;
    int count = 0;
    for (int at = from; at != to + direction; at += direction) {
      if (carried[order[at]] == move) {
        count++;
        for (int other : blocked[order[at]]) {
          carried[other] = move;
        }
      }
    }
    return count;
  }

  private void partition(boolean carriedFirst, int frontCount) {
    int front = 0;
    int back = frontCount;
    for (int at = start; at < start + length; at++) {
      int op = order[at];
      if ((carried[op] == move) == carriedFirst) {
        inFront[op] = move;
        newOrder[front++] = op;
      } else {
        newOrder[back++] = op;
      }
    }
  }

  /** Whether the move changes the sum of weight times position. */
  private boolean shifts(long[] weight) {
    long change = 0;
    for (int i = 0; i < length; i++) {
      change += i * (weight[newOrder[i]] - weight[order[start + i]]);
    }
    return change != 0;
  }

  /** A buffer whose last user is now in front is freed by its last user in the back part. */
  private void handOver(int frontCount) {
    handed = 0;
    for (int i = length - 1; i >= frontCount; i--) {
      for (int buffer : shared[newOrder[i]]) {
        if (inFront[lastUser[buffer]] == move) {
          handedBuffers[handed] = buffer;
          handedFrom[handed++] = lastUser[buffer];
          setLastUser(buffer, newOrder[i]);
        }
      }
    }
  }

  private void setLastUser(int buffer, int op) {
    freed[lastUser[buffer]] -= piece.bytes[buffer];
    freed[op] += piece.bytes[buffer];
    lastUser[buffer] = op;
  }
}
