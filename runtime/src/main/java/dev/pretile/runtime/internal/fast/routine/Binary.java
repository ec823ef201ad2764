package dev.pretile.runtime.internal.fast.routine;

/** The functions of two floats that have a routine. A comparison gives one or zero. */
public enum Binary {
  ADD,
  SUB,
  MUL,
  DIV,
  MAX,
  MIN,
  LESS,
  LESS_OR_EQUAL,
  EQUAL;

  public float apply(float a, float b) {
    return switch (this) {
      case ADD -> a + b;
      case SUB -> a - b;
      case MUL -> a * b;
      case DIV -> a / b;
      case MAX -> Math.max(a, b);
      case MIN -> Math.min(a, b);
      case LESS -> a < b ? 1 : 0;
      case LESS_OR_EQUAL -> a <= b ? 1 : 0;
      case EQUAL -> a == b ? 1 : 0;
    };
  }
}
