package dev.pretile.processor.internal.solver.order;

import java.util.Arrays;
import java.util.BitSet;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Finds a best order of a small or narrow piece by dynamic programming over its down-sets: the sets
 * of ops that can have run so far.
 */
final class ExactSearch {
  /** Enough for any 12 ops. A wider piece is given up at once, before the effort is spent. */
  private static final int MAX_WIDTH = 1000;

  private static final int MAX_READY = 12;

  private enum Goal {
    PEAK,
    SUM
  }

  /** The best known way to run a down-set, ending with {@code op}. */
  private record Path(@Nullable Path previous, int op, long priority, long ties, long memoryCost) {
    boolean beats(Path other) {
      if (priority != other.priority) {
        return priority < other.priority;
      }
      return ties != other.ties ? ties < other.ties : memoryCost < other.memoryCost;
    }
  }

  private static final class DownSet {
    final BitSet done;
    final int[] ready;
    final long held;
    Path path;

    DownSet(BitSet done, int[] ready, long held, Path path) {
      this.done = done;
      this.ready = ready;
      this.held = held;
      this.path = path;
    }
  }

  private final Piece piece;
  private final Goal goal;
  private final long cap;
  private final Effort effort;

  private ExactSearch(Piece piece, Goal goal, long cap, Effort effort) {
    this.piece = piece;
    this.goal = goal;
    this.cap = cap;
    this.effort = effort;
  }

  /** Whether so many ops can be ready at once that their subsets alone exceed the width. */
  static boolean isClearlyTooWide(Piece piece) {
    int[] depth = new int[piece.size()];
    int[] opsAtDepth = new int[piece.size()];
    for (int op = 0; op < piece.size(); op++) {
      for (int earlier : piece.dag.predecessors()[op]) {
        depth[op] = Math.max(depth[op], depth[earlier] + 1);
      }
      if (++opsAtDepth[depth[op]] > MAX_READY) {
        return true;
      }
    }
    return false;
  }

  /** Minimises priorities, ties and then the peak, unless that takes too much effort. */
  static Optional<Scored> lowestPeak(Piece piece, Effort effort) {
    return new ExactSearch(piece, Goal.PEAK, Long.MAX_VALUE, effort).run();
  }

  /** Minimises priorities, ties and then the sum, among orders that stay within the cap. */
  static Optional<Scored> lowestSum(Piece piece, long cap, Effort effort) {
    return new ExactSearch(piece, Goal.SUM, cap, effort).run();
  }

  private Optional<Scored> run() {
    Collection<DownSet> layer = List.of(start());
    for (int step = 0; step < piece.size(); step++) {
      Map<BitSet, DownSet> next = new LinkedHashMap<>();
      for (DownSet set : layer) {
        for (int op : set.ready) {
          extend(set, op, step, next);
          if (next.size() > MAX_WIDTH || !effort.remains()) {
            return Optional.empty();
          }
        }
      }
      layer = next.values();
    }
    int[] order = new int[piece.size()];
    int step = order.length;
    for (Path path = layer.iterator().next().path; path.previous != null; path = path.previous) {
      order[--step] = path.op;
    }
    return Optional.of(Scored.of(piece, order));
  }

  private DownSet start() {
    IntList ready = new IntList();
    for (int op = 0; op < piece.size(); op++) {
      if (piece.dag.predecessors()[op].length == 0) {
        ready.add(op);
      }
    }
    return new DownSet(new BitSet(), ready.toArray(), piece.entryBytes, new Path(null, 0, 0, 0, 0));
  }

  private void extend(DownSet set, int op, int step, Map<BitSet, DownSet> next) {
    effort.spend(1 + piece.size() / 512 + set.ready.length / 16);
    long live = set.held + piece.written[op];
    if (live > cap) {
      return;
    }
    Path from = set.path;
    Path path =
        new Path(
            from,
            op,
            from.priority + piece.rank[op] * step,
            from.ties + piece.tension[op] * step,
            goal == Goal.PEAK ? Math.max(from.memoryCost, live) : from.memoryCost + live);
    BitSet done = (BitSet) set.done.clone();
    done.set(op);
    DownSet known = next.get(done);
    if (known == null) {
      next.put(done, new DownSet(done, readyAfter(set, op, done), live - freed(op, done), path));
    } else if (path.beats(known.path)) {
      known.path = path;
    }
  }

  private int[] readyAfter(DownSet set, int op, BitSet done) {
    int[] successors = piece.dag.successors()[op];
    int[] ready = new int[set.ready.length + successors.length];
    int count = 0;
    for (int other : set.ready) {
      if (other != op) {
        ready[count++] = other;
      }
    }
    for (int later : successors) {
      if (allDone(piece.dag.predecessors()[later], done)) {
        ready[count++] = later;
      }
    }
    Arrays.sort(ready, 0, count);
    return Arrays.copyOf(ready, count);
  }

  private long freed(int op, BitSet done) {
    long freed = 0;
    for (int buffer : piece.used[op]) {
      if (allDone(piece.users[buffer], done)) {
        freed += piece.bytes[buffer];
      }
    }
    return freed;
  }

  /** Looks at the latest op first, as it is the least likely to be done. */
  private static boolean allDone(int[] ops, BitSet done) {
    for (int i = ops.length - 1; i >= 0; i--) {
      if (!done.get(ops[i])) {
        return false;
      }
    }
    return true;
  }
}
