package dev.pretile.processor.internal.primitive;

import dev.pretile.processor.internal.ir.Primitive;
import dev.pretile.processor.internal.ir.Value;
import dev.pretile.processor.internal.ir.Work;
import dev.pretile.runtime.internal.kernel.Combine;
import dev.pretile.runtime.internal.kernel.KernelCall;
import dev.pretile.runtime.internal.kernel.Params;
import dev.pretile.runtime.internal.memory.Shape;
import dev.pretile.runtime.internal.memory.TensorType;
import java.util.List;

/** Merges along the given axes, which ascend. With no elements it gives the merge's identity. */
public record Reduce(Combine combine, List<Integer> axes, boolean keepAxes) implements Primitive {

  @Override
  public List<TensorType> infer(List<Value> inputs) {
    Value x = inputs.get(0);
    Shape shape = x.shape();
    for (int i = axes.size() - 1; i >= 0; i--) {
      shape = keepAxes ? shape.with(axes.get(i), 1) : shape.without(axes.get(i));
    }
    return List.of(x.type().with(shape));
  }

  @Override
  public KernelCall kernel(List<TensorType> inputs, List<TensorType> outputs) {
    return new KernelCall(
        "reduce",
        Params.NONE.with("combine", combine).with("axes", Rules.ints(axes)),
        inputs,
        outputs);
  }

  @Override
  public List<Work> work(List<TensorType> inputs, List<TensorType> outputs) {
    long results = outputs.get(0).shape().elements();
    return List.of(
        new Work.Reduction(results, inputs.get(0).shape().elements() / Math.max(1, results)));
  }
}
