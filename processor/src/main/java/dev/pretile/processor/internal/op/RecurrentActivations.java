package dev.pretile.processor.internal.op;

import dev.pretile.processor.internal.diagnostic.Code;
import dev.pretile.processor.internal.diagnostic.Rejection;
import dev.pretile.processor.internal.primitive.Expr;
import dev.pretile.runtime.internal.kernel.Fn;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Collections;
import java.util.Deque;
import java.util.List;
import java.util.Locale;
import java.util.function.BiFunction;
import java.util.function.UnaryOperator;

/**
 * The activations that a recurrent op names. Each takes the next alpha and beta only if it needs
 * them.
 */
final class RecurrentActivations {
  private final Deque<Double> alphas = new ArrayDeque<>();
  private final Deque<Double> betas = new ArrayDeque<>();

  private RecurrentActivations() {}

  /** Those of each direction in turn. */
  static List<UnaryOperator<Expr>> of(OpCall call, int directions, List<String> defaults) {
    List<String> names =
        call.has("activations")
            ? call.texts("activations")
            : Collections.nCopies(directions, defaults).stream().flatMap(List::stream).toList();
    int count = directions * defaults.size();
    if (names.size() < count) {
      throw new Rejection(
          Code.BAD_ATTRIBUTE,
          "'activations' must name " + count + " functions, but is " + names + ".");
    }
    RecurrentActivations parser = new RecurrentActivations();
    Arrays.stream(call.has("activation_alpha") ? call.floats("activation_alpha") : new double[0])
        .forEach(parser.alphas::add);
    Arrays.stream(call.has("activation_beta") ? call.floats("activation_beta") : new double[0])
        .forEach(parser.betas::add);
    return names.subList(0, count).stream().map(parser::parse).toList();
  }

  private UnaryOperator<Expr> parse(String name) {
    return switch (name.toLowerCase(Locale.ROOT)) {
      case "sigmoid" -> x -> x.apply(Fn.SIGMOID);
      case "tanh" -> x -> x.apply(Fn.TANH);
      case "relu" -> x -> x.max(0);
      case "softsign" -> x -> x.div(x.apply(Fn.ABS).add(1));
      case "softplus" -> x -> x.max(0).add(x.apply(Fn.ABS).neg().apply(Fn.EXP).apply(Fn.LOG1P));
      case "leakyrelu" -> withAlpha(0.01, (x, alpha) -> x.less(0).choose(x.mul(alpha), x));
      case "thresholdedrelu" -> withAlpha(1, (x, alpha) -> x.greater(alpha).choose(x, x.number(0)));
      case "elu" -> withAlpha(1, (x, alpha) -> x.less(0).choose(x.apply(Fn.EXPM1).mul(alpha), x));
      case "affine" -> withBoth(1, 0, (alpha, beta) -> x -> x.mul(alpha).add(beta));
      case "scaledtanh" ->
          withBoth(1, 1, (alpha, beta) -> x -> x.mul(beta).apply(Fn.TANH).mul(alpha));
      case "hardsigmoid" ->
          withBoth(0.2, 0.5, (alpha, beta) -> x -> x.mul(alpha).add(beta).max(0).min(1));
      default ->
          throw new Rejection(
              Code.BAD_ATTRIBUTE, "'" + name + "' is not an activation of ONNX's recurrent ops.");
    };
  }

  private UnaryOperator<Expr> withAlpha(double otherwise, BiFunction<Expr, Double, Expr> function) {
    double alpha = next(alphas, otherwise);
    return x -> function.apply(x, alpha);
  }

  private UnaryOperator<Expr> withBoth(
      double alpha, double beta, BiFunction<Double, Double, UnaryOperator<Expr>> function) {
    return function.apply(next(alphas, alpha), next(betas, beta));
  }

  private static double next(Deque<Double> values, double otherwise) {
    return values.isEmpty() ? otherwise : values.remove();
  }
}
