package dev.pretile.processor.internal.primitive;

import dev.pretile.runtime.internal.kernel.KernelCall;
import java.util.List;
import dev.pretile.runtime.internal.memory.TensorType;
import dev.pretile.processor.internal.ir.Value;

/**
 * Passes on a batch's statistic, and asks that its second input, a stored tensor, follow it as a
 * running mean. Differentiation turns the request into an update.
 *
 * @param momentum the batch's share in each update
 */
public record Track(double momentum) implements Rearrangement {
  @Override
  public List<TensorType> infer(List<Value> inputs) {
    Rules.hasShape(inputs.get(1), inputs.get(0).shape());
    return List.of(inputs.get(0).type());
  }

  @Override
  public KernelCall kernel(List<TensorType> inputs, List<TensorType> outputs) {
    return new Reshape(outputs.get(0).shape()).kernel(inputs, outputs);
  }

  @Override
  public boolean isPure() {
    return false;
  }
}
