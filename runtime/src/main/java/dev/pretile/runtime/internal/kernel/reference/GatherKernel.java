package dev.pretile.runtime.internal.kernel.reference;

import dev.pretile.runtime.internal.kernel.Context;
import dev.pretile.runtime.internal.kernel.Kernel;
import dev.pretile.runtime.internal.kernel.KernelCall;
import dev.pretile.runtime.internal.memory.Buffer;
import dev.pretile.runtime.internal.memory.Shape;

/** Picks whole slices along an axis. */
final class GatherKernel implements Kernel {
  private final int rows;
  private final int size;
  private final int run;

  GatherKernel(KernelCall call) {
    Shape data = call.inputShape(0);
    int axis = call.params().integer("axis");
    rows = data.count(0, axis);
    size = data.size(axis);
    run = data.count(axis + 1, data.rank());
  }

  @Override
  public void run(Buffer[] inputs, Buffer[] outputs, Context context) {
    Buffer indices = inputs[1];
    int to = 0;
    for (int row = 0; row < rows; row++) {
      for (int i = 0; i < indices.size(); i++, to += run) {
        Runs.copy(
            inputs[0],
            (row * size + Indices.read(indices, i, size)) * run,
            1,
            outputs[0],
            to,
            1,
            run);
      }
    }
  }
}
