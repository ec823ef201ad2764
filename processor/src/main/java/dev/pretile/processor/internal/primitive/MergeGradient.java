package dev.pretile.processor.internal.primitive;

/**
 * The gradients of elements that were merged into a product or an extreme.
 *
 * <p>Equal extremes share the gradient evenly, as for PyTorch's {@code amax}. Products leave their
 * zero factors out and count them, since dividing by a factor fails for those.
 */
final class MergeGradient {
  private MergeGradient() {}

  /** One where the two are equal, else zero. */
  static Expr matches(Expr x, Expr other) {
    return x.equal(other).cast(x.type());
  }

  static Expr isZero(Expr x) {
    return matches(x, x.number(0));
  }

  static Expr oneIfZero(Expr x) {
    return x.add(isZero(x));
  }

  /**
   * The gradient of a factor.
   *
   * @param scaled the result's gradient times the product of the factors that are not zero
   * @param zeros how many factors are zero
   */
  static Expr ofFactor(Expr x, Expr scaled, Expr zeros) {
    return zeros.equal(isZero(x)).choose(scaled.div(oneIfZero(x)), x.number(0));
  }
}
