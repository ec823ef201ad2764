package dev.pretile.processor.internal.op;

import dev.pretile.processor.internal.primitive.Expr;
import dev.pretile.processor.internal.primitive.Precision;
import dev.pretile.runtime.internal.kernel.Fn;
import java.util.List;
import java.util.function.UnaryOperator;

/** Mathematical functions of one operand. */
final class MathFunctions {
  static final List<Op> OPS =
      List.of(
          unary("Abs", 6, TypeSet.NUMERIC, x -> x.apply(Fn.ABS)),
          unary("Neg", 6, TypeSet.SIGNED, Expr::neg),
          unary("Sign", 9, TypeSet.NUMERIC, x -> x.apply(Fn.SIGN)),
          unary("Reciprocal", 6, TypeSet.FLOATING, x -> x.number(1).div(x)),
          unary(
              "Erf",
              9,
              TypeSet.NUMERIC,
              x -> x.cast(Precision.real(x.type())).apply(Fn.ERF).cast(x.type())),
          floating("Floor", 6, Fn.FLOOR),
          floating("Ceil", 6, Fn.CEIL),
          floating("Round", 11, Fn.ROUND),
          floating("Sqrt", 6, Fn.SQRT),
          floating("Exp", 6, Fn.EXP),
          floating("Log", 6, Fn.LOG),
          floating("Sigmoid", 6, Fn.SIGMOID),
          floating("Tanh", 6, Fn.TANH),
          floating("Sin", 7, Fn.SIN),
          floating("Cos", 7, Fn.COS),
          floating("Tan", 7, Fn.TAN),
          floating("Asin", 7, Fn.ASIN),
          floating("Acos", 7, Fn.ACOS),
          floating("Atan", 7, Fn.ATAN),
          floating("Sinh", 9, Fn.SINH),
          floating("Cosh", 9, Fn.COSH),
          floating("Asinh", 9, Fn.ASINH),
          floating("Acosh", 9, Fn.ACOSH),
          floating("Atanh", 9, Fn.ATANH));

  private MathFunctions() {}

  static Op unary(String type, int since, TypeSet types, UnaryOperator<Expr> function) {
    return Op.define(type, since).as(call -> call.g().map(call.input(0, types), function));
  }

  private static Op floating(String type, int since, Fn fn) {
    return unary(type, since, TypeSet.FLOATING, x -> x.apply(fn));
  }
}
