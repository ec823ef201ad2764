package dev.pretile.processor.internal.primitive;

import dev.pretile.runtime.internal.kernel.Fn;

/**
 * The gradients of the smooth scalar functions' operands, given the result y and its gradient dy.
 */
final class ChainRule {
  private ChainRule() {}

  static Expr unary(Fn fn, Expr x, Expr y, Expr dy) {
    Expr one = x.number(1);
    return switch (fn) {
      case ABS -> dy.mul(x.apply(Fn.SIGN));
      case SQRT -> dy.div(y.mul(2));
      case EXP -> dy.mul(y);
      case EXPM1 -> dy.mul(y.add(1));
      case LOG -> dy.div(x);
      case LOG1P -> dy.div(x.add(1));
      case SIGMOID -> dy.mul(one.sub(y)).mul(y);
      case TANH -> dy.mul(one.sub(y.square()));
      case ERF -> dy.mul(x.square().neg().apply(Fn.EXP).mul(2 / Math.sqrt(Math.PI)));
      case SIN -> dy.mul(x.apply(Fn.COS));
      case COS -> dy.mul(x.apply(Fn.SIN)).neg();
      case TAN -> dy.mul(y.square().add(1));
      case ASIN -> dy.div(one.sub(x.square()).apply(Fn.SQRT));
      case ACOS -> dy.div(one.sub(x.square()).apply(Fn.SQRT)).neg();
      case ATAN -> dy.div(x.square().add(1));
      case SINH -> dy.mul(x.apply(Fn.COSH));
      case COSH -> dy.mul(x.apply(Fn.SINH));
      case ASINH -> dy.div(x.square().add(1).apply(Fn.SQRT));
      case ACOSH -> dy.div(x.square().sub(1).apply(Fn.SQRT));
      case ATANH -> dy.div(one.sub(x.square()));
      default -> throw new IllegalArgumentException(fn + " is no smooth function of one value");
    };
  }

  /** The gradient of {@code a} if the position is 0, else that of {@code b}. */
  static Expr binary(Fn fn, int position, Expr a, Expr b, Expr y, Expr dy) {
    return switch (fn) {
      case MUL -> dy.mul(position == 0 ? b : a);
      case DIV -> position == 0 ? dy.div(b) : dy.mul(y).div(b).neg();
      case POW -> dy.mul(position == 0 ? slopeInBase(a, b) : slopeInExponent(a, y));
      case MOD, FMOD -> position == 0 ? dy : dy.mul(y.sub(a).div(b).apply(Fn.ROUND));
      default -> throw new IllegalArgumentException(fn + " is no smooth function of two values");
    };
  }

  private static Expr slopeInBase(Expr base, Expr exponent) {
    if (exponent.fn() == Fn.CONSTANT && Double.longBitsToDouble(exponent.literal()) == 2) {
      return base.mul(2);
    }
    Expr zero = base.number(0);
    return exponent.equal(zero).choose(zero, exponent.mul(base.apply(Fn.POW, exponent.sub(1))));
  }

  private static Expr slopeInExponent(Expr base, Expr power) {
    Expr zero = base.number(0);
    return base.equal(zero).choose(zero, power.mul(base.apply(Fn.LOG)));
  }
}
