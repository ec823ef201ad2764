package dev.pretile.runtime.internal.kernel;

/**
 * The scalar functions of a {@link Formula}, with ONNX's meaning. Programs store them by name.
 * Integer DIV truncates; MAX and MIN pass NaN on; ROUND takes ties to even.
 */
public enum Fn {
  /** The element of the kernel input whose index is the instruction's literal. */
  INPUT(0),
  /** The literal: a double's bits if the type is floating, else the integer itself. */
  CONSTANT(0),
  CAST(1),
  NEG(1),
  ABS(1),
  SIGN(1),
  FLOOR(1),
  CEIL(1),
  ROUND(1),
  SQRT(1),
  EXP(1),
  EXPM1(1),
  LOG(1),
  LOG1P(1),
  SIGMOID(1),
  TANH(1),
  ERF(1),
  SIN(1),
  COS(1),
  TAN(1),
  ASIN(1),
  ACOS(1),
  ATAN(1),
  SINH(1),
  COSH(1),
  ASINH(1),
  ACOSH(1),
  ATANH(1),
  ADD(2),
  SUB(2),
  MUL(2),
  DIV(2),
  POW(2),
  MAX(2),
  MIN(2),
  /** The remainder with the sign of the divisor. */
  MOD(2),
  /** The remainder with the sign of the dividend. */
  FMOD(2),
  /** Logical on BOOL and bitwise on integers, as are AND, OR and XOR. */
  NOT(1),
  AND(2),
  OR(2),
  XOR(2),
  SHIFT_LEFT(2),
  SHIFT_RIGHT(2),
  EQUAL(2),
  LESS(2),
  LESS_OR_EQUAL(2),
  /** The second operand where the first is true, else the third. */
  WHERE(3);

  private final int arity;

  Fn(int arity) {
    this.arity = arity;
  }

  public int arity() {
    return arity;
  }

  public boolean isComparison() {
    return this == EQUAL || this == LESS || this == LESS_OR_EQUAL;
  }
}
