package dev.pretile.runtime.internal.fast.routine;

import org.jspecify.annotations.Nullable;

/**
 * Multiplies matrices. Each result is one chain of multiply-adds from zero, in order of depth, so
 * no way of blocking, packing or sharing out the work changes its bits.
 */
public interface Multiplier {
  /** A packed right operand may be entered at any multiple of this many columns. */
  int COLUMN_UNIT = 32;

  /**
   * Sets the product's result, which must be row-major. No size may be zero, and the right operand
   * must start in its first row.
   */
  void multiply(Product product, int rows, int columns, int depth);

  /** The name of the form that {@link #pack} makes, or null if packing is not worth its memory. */
  @Nullable String packing();

  /** A right operand in the order in which this multiplier reads it. */
  Object pack(Matrix right, int depth, int columns);
}
