package dev.pretile.runtime.internal.kernel.reference;

import dev.pretile.annotations.DType;
import dev.pretile.runtime.internal.kernel.Fn;

/** The functions of formulas on integers and booleans. Callers wrap the results to their type. */
final class IntegerFunctions {
  private IntegerFunctions() {}

  static long apply(Fn fn, DType type, long x) {
    return switch (fn) {
      case NEG -> -x;
      case ABS -> x < 0 ? -x : x;
      case SIGN -> Long.signum(x);
      case FLOOR, CEIL, ROUND -> x;
      case NOT -> type == DType.BOOL ? x ^ 1 : ~x;
      default -> (long) RealFunctions.apply(fn, (double) x);
    };
  }

  static long apply(Fn fn, long a, long b) {
    return switch (fn) {
      case ADD -> a + b;
      case SUB -> a - b;
      case MUL -> a * b;
      case DIV -> a / divisor(b);
      case POW -> pow(a, b);
      case MAX -> Math.max(a, b);
      case MIN -> Math.min(a, b);
      case MOD -> Math.floorMod(a, divisor(b));
      case FMOD -> a % divisor(b);
      case AND -> a & b;
      case OR -> a | b;
      case XOR -> a ^ b;
      case SHIFT_LEFT -> shiftsAllOut(b) ? 0 : a << b;
      case SHIFT_RIGHT -> a >> (shiftsAllOut(b) ? Long.SIZE - 1 : b);
      default -> throw new IllegalArgumentException(fn + " does not apply to integers");
    };
  }

  private static boolean shiftsAllOut(long distance) {
    return distance < 0 || distance >= Long.SIZE;
  }

  private static long divisor(long value) {
    if (value == 0) {
      throw new ArithmeticException("Integer division by zero");
    }
    return value;
  }

  private static long pow(long base, long exponent) {
    // The reciprocal truncates to zero unless the base is 1 or -1, for which only parity matters.
    long factor = exponent < 0 ? 1 / divisor(base) : base;
    long result = 1;
    for (long bits = exponent; bits != 0; bits >>>= 1) {
      result *= (bits & 1) == 0 ? 1 : factor;
      factor *= factor;
    }
    return result;
  }
}
