package dev.pretile.processor.internal.solver.order;

/** A partial run of a piece, which can be taken back step by step. */
final class Progress {
  private final Piece piece;
  private final int[] waiting;
  private final int[] remainingUsers;
  private final boolean[] done;
  private final IntList order = new IntList();
  private long held;

  Progress(Piece piece) {
    this.piece = piece;
    waiting = piece.dag.inDegrees();
    remainingUsers = piece.userCounts();
    done = new boolean[piece.size()];
    held = piece.entryBytes;
  }

  boolean isDone(int op) {
    return done[op];
  }

  boolean isReady(int op) {
    return waiting[op] == 0 && !done[op];
  }

  int remainingUsers(int buffer) {
    return remainingUsers[buffer];
  }

  int steps() {
    return order.size();
  }

  int[] order() {
    return order.toArray();
  }

  /** The bytes that would be live during the op, if it ran next. */
  long liveDuring(int op) {
    return held + piece.written[op];
  }

  /** How many more bytes would be held after the op than before, if it ran next. */
  long growth(int op) {
    long growth = piece.written[op];
    for (int buffer : piece.used[op]) {
      if (remainingUsers[buffer] == 1) {
        growth -= piece.bytes[buffer];
      }
    }
    return growth;
  }

  void run(int op) {
    held += growth(op);
    count(op, -1);
    done[op] = true;
    order.add(op);
  }

  /** Takes back the last op, and returns it. */
  int undo() {
    int op = order.pop();
    done[op] = false;
    count(op, 1);
    held -= growth(op);
    return op;
  }

  private void count(int op, int change) {
    for (int buffer : piece.used[op]) {
      remainingUsers[buffer] += change;
    }
    for (int later : piece.dag.successors()[op]) {
      waiting[later] += change;
    }
  }
}
