package dev.pretile.processor.internal.primitive;

import dev.pretile.processor.internal.ir.Primitive;
import dev.pretile.processor.internal.ir.Value;
import dev.pretile.runtime.internal.kernel.Combine;
import java.util.function.Function;

/**
 * The gradient rule of both scatters.
 *
 * @param gather the primitive that reads what the scatter writes
 * @param scatter the scatter with another merge
 */
record ScatterGradient(Backward b, Primitive gather, Function<Combine, Primitive> scatter) {
  private static final int DATA = 0;
  private static final int UPDATES = 2;

  void backward(Combine combine) {
    switch (combine) {
      case SUM -> {
        b.give(DATA, b::dy);
        b.give(UPDATES, () -> pick(b.dy()));
      }
      case REPLACE -> {
        b.give(DATA, () -> merge(Combine.REPLACE, b.dy(), b.zerosLike(b.input(UPDATES))));
        b.give(UPDATES, () -> pick(b.dy()));
      }
      case MAX, MIN -> ofExtremes();
      case PRODUCT -> ofProducts();
      case MEAN -> throw new IllegalArgumentException("A scatter takes no mean");
    }
  }

  private void ofExtremes() {
    Emitter g = b.g();
    Value dataWins = g.map(MergeGradient.matches(Expr.of(b.input(DATA)), Expr.of(b.y())));
    Value updateWins =
        g.map(MergeGradient.matches(Expr.of(b.input(UPDATES)), Expr.of(pick(b.y()))));
    Value share = g.div(b.dy(), merge(Combine.SUM, dataWins, updateWins));
    b.give(DATA, () -> g.mul(dataWins, share));
    b.give(UPDATES, () -> g.mul(updateWins, pick(share)));
  }

  private void ofProducts() {
    Emitter g = b.g();
    Value data = b.input(DATA);
    Value updates = b.input(UPDATES);
    Value zeros =
        merge(
            Combine.SUM, g.map(data, MergeGradient::isZero), g.map(updates, MergeGradient::isZero));
    Value scaled =
        g.mul(
            b.dy(),
            merge(
                Combine.PRODUCT,
                g.map(data, MergeGradient::oneIfZero),
                g.map(updates, MergeGradient::oneIfZero)));
    b.give(
        DATA, () -> g.map(data, x -> MergeGradient.ofFactor(x, Expr.of(scaled), Expr.of(zeros))));
    b.give(
        UPDATES,
        () ->
            g.map(
                updates,
                x -> MergeGradient.ofFactor(x, Expr.of(pick(scaled)), Expr.of(pick(zeros)))));
  }

  private Value pick(Value from) {
    return b.g().emit(gather, from, b.input(1));
  }

  private Value merge(Combine combine, Value data, Value updates) {
    return b.g().emit(scatter.apply(combine), data, b.input(1), updates);
  }
}
