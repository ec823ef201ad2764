package dev.pretile.processor.internal.op;

import dev.pretile.annotations.DType;
import dev.pretile.processor.internal.ir.Value;
import dev.pretile.processor.internal.primitive.Expr;
import dev.pretile.runtime.internal.memory.Types;

/** The types in which ops of several steps keep what lies between them. */
final class Precision {
  private Precision() {}

  /**
   * FLOAT32 for the 16-bit floating types, whose squares and sums soon overflow; else the type
   * itself.
   */
  static DType wide(DType type) {
    return Types.isHalf(type) ? DType.FLOAT32 : type;
  }

  static Expr wide(Value value) {
    return Expr.of(value).cast(wide(value.dtype()));
  }

  /** Like {@link #wide}, but FLOAT64 for integers. */
  static DType real(DType type) {
    return Types.isFloating(type) ? wide(type) : DType.FLOAT64;
  }
}
