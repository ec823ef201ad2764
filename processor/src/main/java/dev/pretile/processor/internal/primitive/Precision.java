package dev.pretile.processor.internal.primitive;

import dev.pretile.annotations.DType;
import dev.pretile.runtime.internal.memory.Types;
import dev.pretile.processor.internal.ir.Value;

/** The type in which to compute with values whose own has too little range or precision. */
public final class Precision {
  private Precision() {}

  /** FLOAT32 for a 16-bit floating type, and any other type itself. */
  public static DType wide(DType type) {
    return Types.isHalf(type) ? DType.FLOAT32 : type;
  }

  public static Expr wide(Expr x) {
    return x.cast(wide(x.type()));
  }

  public static Expr wide(Value x) {
    return wide(Expr.of(x));
  }

  public static Value widen(Emitter g, Value x) {
    return g.cast(x, wide(x.dtype()));
  }
}
