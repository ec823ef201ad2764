package dev.pretile.processor.internal.primitive;

import dev.pretile.annotations.DType;
import dev.pretile.processor.internal.ir.Primitive;
import dev.pretile.processor.internal.ir.Value;
import dev.pretile.processor.internal.ir.Work;
import dev.pretile.runtime.internal.kernel.KernelCall;
import dev.pretile.runtime.internal.kernel.Pooling;
import dev.pretile.runtime.internal.kernel.Window;
import dev.pretile.runtime.internal.memory.Shape;
import dev.pretile.runtime.internal.memory.TensorType;
import java.util.List;

/** One value from each window of each channel. */
public record Pool(Pooling pooling, Window window, boolean ceil) implements Primitive {

  @Override
  public List<TensorType> infer(List<Value> inputs) {
    Value x = inputs.get(0);
    Shape field = Windows.outputField(x, window, ceil);
    return List.of(
        new TensorType(
            pooling == Pooling.ARG_MAX ? DType.INT64 : x.dtype(),
            x.shape().range(0, 2).append(field)));
  }

  @Override
  public KernelCall kernel(List<TensorType> inputs, List<TensorType> outputs) {
    return new KernelCall("pool", window.toParams().with("pooling", pooling), inputs, outputs);
  }

  @Override
  public List<Work> work(List<TensorType> inputs, List<TensorType> outputs) {
    return List.of(
        new Work.Reduction(outputs.get(0).shape().elements(), window.kernelShape().elements()));
  }
}
