package dev.pretile.processor.internal.primitive;

import dev.pretile.processor.internal.ir.Primitive;
import dev.pretile.processor.internal.ir.Value;
import dev.pretile.processor.internal.ir.Work;
import dev.pretile.runtime.internal.kernel.Combine;
import dev.pretile.runtime.internal.kernel.Fn;
import dev.pretile.runtime.internal.kernel.KernelCall;
import dev.pretile.runtime.internal.kernel.Params;
import dev.pretile.runtime.internal.memory.TensorType;
import java.util.List;

/** The running sum or product along an axis; if exclusive, without the element itself. */
public record Cumulate(Combine combine, int axis, boolean exclusive, boolean reverse)
    implements Primitive {

  @Override
  public List<TensorType> infer(List<Value> inputs) {
    return List.of(inputs.get(0).type());
  }

  @Override
  public KernelCall kernel(List<TensorType> inputs, List<TensorType> outputs) {
    return new KernelCall(
        "cumulate",
        Params.NONE
            .with("combine", combine)
            .with("axis", axis)
            .with("exclusive", exclusive)
            .with("reverse", reverse),
        inputs,
        outputs);
  }

  @Override
  public List<Work> work(List<TensorType> inputs, List<TensorType> outputs) {
    return List.of(new Work.Pointwise(outputs.get(0).shape().elements(), List.of(Fn.ADD, Fn.ADD)));
  }
}
