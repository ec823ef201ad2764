package dev.pretile.runtime.internal.fast;

import dev.pretile.runtime.internal.fast.routine.Binary;
import dev.pretile.runtime.internal.fast.routine.Routines;
import dev.pretile.runtime.internal.kernel.KernelCall;
import dev.pretile.runtime.internal.memory.Buffer;

/**
 * Layer and RMS normalisation. The variance is taken about the mean, so large means cost nothing.
 */
final class NormalizeKernel extends DividedKernel {
  /** A longer row is summed in pieces and those in double, which bounds the rounding error. */
  private static final int PIECE = 2048;

  private final Routines routines;
  private final int rows;
  private final int length;
  private final double epsilon;
  private final boolean center;

  NormalizeKernel(KernelCall call, Routines routines) {
    this.routines = routines;
    rows = call.outputShape().count(0, call.params().integer("axis"));
    length = call.outputShape().count() / rows;
    epsilon = call.params().real("epsilon");
    center = call.params().flag("center");
  }

  @Override
  int units() {
    return rows;
  }

  @Override
  long work() {
    return 5L * rows * length * PASS_WORK;
  }

  @Override
  void run(int from, int to, Buffer[] inputs, Buffer output, Scratch scratch) {
    float[] x = inputs[0].floats();
    float[] y = output.floats();
    for (int row = from; row < to; row++) {
      int xAt = inputs[0].offset() + row * length;
      int yAt = output.offset() + row * length;
      float mean = center ? mean(x, xAt) : 0;
      float scale = (float) (1 / Math.sqrt(variance(x, xAt, mean) + epsilon));
      routines.affine(x, xAt, 1, -mean, y, yAt, length);
      routines.affine(y, yAt, scale, -0f, y, yAt, length);
      for (int i = 1; i < inputs.length; i++) {
        routines.combine(
            i == 1 ? Binary.MUL : Binary.ADD,
            y,
            yAt,
            inputs[i].floats(),
            inputs[i].offset(),
            y,
            yAt,
            length);
      }
    }
  }

  private float mean(float[] x, int at) {
    double sum = 0;
    for (int left = length; left > 0; left -= PIECE) {
      sum += routines.sum(x, at + length - left, Math.min(PIECE, left));
    }
    return (float) (sum / length);
  }

  private double variance(float[] x, int at, float mean) {
    double sum = 0;
    for (int left = length; left > 0; left -= PIECE) {
      sum += routines.sumOfSquares(x, at + length - left, mean, Math.min(PIECE, left));
    }
    return sum / length;
  }
}
