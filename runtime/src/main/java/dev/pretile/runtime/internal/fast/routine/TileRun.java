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

  /** A depth that no loop reaches, in a field so that the JIT cannot know it. */
  public int noDepth = -1;

  /**
   * Java has no prefetch, so tiles read one element of {@code b} a turn, from here and this far
   * apart, to draw the next panel from memory while they compute.
   */
  public int ahead;

  public int aheadStep;

  /** What those reads gave, kept so that the JIT cannot drop them. */
  public int touched;

  /** Whether to add to what {@code c} holds. */
  public boolean resume;

  void clear() {
    a = NOTHING;
    b = NOTHING;
    c = NOTHING;
  }
}
