package dev.pretile.processor.internal.solver.tiles;

/** Whole-number arithmetic that Java 17 lacks. Operands are never negative. */
public final class Whole {
  private Whole() {}

  public static long ceilDiv(long dividend, long divisor) {
    return (dividend + divisor - 1) / divisor;
  }

  public static int ceilDiv(int dividend, int divisor) {
    return (int) ceilDiv((long) dividend, divisor);
  }

  public static long roundUp(long value, long multiple) {
    return ceilDiv(value, multiple) * multiple;
  }
}
