package dev.pretile.runtime.internal.kernel.reference;

import dev.pretile.runtime.internal.kernel.Combine;
import dev.pretile.runtime.internal.kernel.Context;
import dev.pretile.runtime.internal.kernel.Kernel;
import dev.pretile.runtime.internal.memory.Buffer;

/** Sums its input over the micro-batches of a call, in an output that outlives each of them. */
final class AccumulateKernel implements Kernel {
  @Override
  public void run(Buffer[] inputs, Buffer[] outputs, Context context) {
    Combine combine = context.microBatch() == 0 ? Combine.REPLACE : Combine.SUM;
    Runs.merge(combine, inputs[0], 0, outputs[0], 0, outputs[0].size());
  }
}
