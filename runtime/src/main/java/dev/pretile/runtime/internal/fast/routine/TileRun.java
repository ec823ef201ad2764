package dev.pretile.runtime.internal.fast.routine;

/** The arguments of a loop over register tiles of {@code c = a b}, too many to pass singly. */
public final class TileRun {
  private static final float[] NOTHING = {};

  public float[] a = NOTHING;
  public float[] b = NOTHING;
  public float[] c = NOTHING;

  /** Where the first tile starts in each array. */
  public int aAt;

  public int bAt;
  public int cAt;

  /** The distance from one tile to the next. */
  public int aStep;

  public int bStep;
  public int cStep;

  /** The distance between rows of the result; the operands are packed. */
  public int cStride;

  public int depth;

  /**
   * Java has no prefetch, so tiles read elements of this array as they go, to draw from memory what
   * later tiles will need.
   */
  public float[] next = NOTHING;

  public int nextAt;

  /** How far each of those reads moves on, going round at the array's end. */
  public int hop;

  /** How much further they move after a tile. */
  public int skip;

  /** What those reads gave, kept so that the JIT cannot drop them. */
  public int touched;

  /** Whether to add to what {@code c} holds. */
  public boolean resume;

  /** Has tiles read ahead from {@code at}, or stay in one place if a distance exceeds the array. */
  public void readAhead(float[] array, int at, int hop, int skip) {
    boolean inside = (at | skip) >= 0 && Math.max(at, Math.max(hop, skip)) < array.length;
    next = array;
    nextAt = inside ? at : 0;
    this.hop = inside ? hop : 0;
    this.skip = inside ? skip : 0;
  }

  void clear() {
    next = NOTHING;
    a = NOTHING;
    b = NOTHING;
    c = NOTHING;
  }
}
