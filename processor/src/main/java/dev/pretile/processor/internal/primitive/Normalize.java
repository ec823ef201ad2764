package dev.pretile.processor.internal.primitive;

import dev.pretile.processor.internal.ir.Value;
import dev.pretile.processor.internal.ir.Work;
import dev.pretile.runtime.internal.kernel.Combine;
import dev.pretile.runtime.internal.kernel.Fn;
import dev.pretile.runtime.internal.kernel.KernelCall;
import dev.pretile.runtime.internal.kernel.Params;
import dev.pretile.runtime.internal.memory.Shape;
import dev.pretile.runtime.internal.memory.TensorType;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Layer normalisation over the axes from {@code axis} on; without {@code center}, by the root mean
 * square alone. A second input scales the result and a third shifts it; both have those axes'
 * shape.
 */
public record Normalize(int axis, double epsilon, boolean center) implements Differentiable {

  @Override
  public List<TensorType> infer(List<Value> inputs) {
    Value x = inputs.get(0);
    Rules.floating(x);
    Rules.sameType(inputs);
    inputs
        .subList(1, inputs.size())
        .forEach(affine -> Rules.hasShape(affine, x.shape().range(axis, x.rank())));
    return List.of(x.type());
  }

  @Override
  public KernelCall kernel(List<TensorType> inputs, List<TensorType> outputs) {
    return new KernelCall(
        "normalize",
        Params.NONE.with("axis", axis).withReal("epsilon", epsilon).with("center", center),
        inputs,
        outputs);
  }

  @Override
  public List<Work> work(List<TensorType> inputs, List<TensorType> outputs) {
    Shape shape = inputs.get(0).shape();
    Work row = new Work.Reduction(shape.count(0, axis), shape.count(axis, shape.rank()));
    Work scale =
        new Work.Pointwise(
            shape.elements(),
            List.of(Fn.SUB, Fn.MUL, Fn.MUL, Fn.ADD).subList(center ? 0 : 1, 1 + inputs.size()));
    return center ? List.of(row, row, scale) : List.of(row, scale);
  }

  @Override
  public void backward(Backward b) {
    Emitter g = b.g();
    b.give(2, b::dy);
    if (!b.wants(0) && !b.wants(1)) {
      return;
    }
    Expr x = Precision.wide(b.input(0));
    Expr centered = center ? x.sub(mean(g, x)) : x;
    Expr inverse =
        Expr.of(g.map(x.number(1).div(mean(g, centered.square()).add(epsilon).apply(Fn.SQRT))));
    Expr normal = centered.mul(inverse);
    Expr dy = Precision.wide(b.dy());
    b.give(1, () -> g.map(dy.mul(normal)));
    b.give(
        0,
        () -> {
          Expr dNormal = b.inputs().size() > 1 ? dy.mul(Precision.wide(b.input(1))) : dy;
          Expr across = dNormal.sub(normal.mul(mean(g, dNormal.mul(normal))));
          return g.map((center ? across.sub(mean(g, dNormal)) : across).mul(inverse));
        });
  }

  private Expr mean(Emitter g, Expr expr) {
    Value given = expr.value();
    Value x = given != null ? given : g.map(expr);
    return Expr.of(g.reduce(Combine.MEAN, x, true, IntStream.range(axis, x.rank()).toArray()));
  }
}
