package dev.pretile.runtime.internal.fast;

import dev.pretile.runtime.internal.fast.routine.Binary;
import dev.pretile.runtime.internal.fast.routine.Routines;
import dev.pretile.runtime.internal.kernel.KernelCall;
import dev.pretile.runtime.internal.kernel.Pooling;
import dev.pretile.runtime.internal.kernel.Window;
import dev.pretile.runtime.internal.memory.Buffer;
import org.jspecify.annotations.Nullable;

/** Maxima, sums and means of windows, merging the runs that each tap reads. */
final class PoolKernel extends DividedKernel {
  private static final int BAND_POSITIONS = 1024;

  private final Routines routines;
  private final Patches patches;
  private final boolean isMax;
  private final int planes;
  private final int bandRows;
  private final int[] offsets;

  /** For a mean, what each position of a plane is divided by. */
  private final float @Nullable [] divisors;

  PoolKernel(KernelCall call, Pooling pooling, Routines routines) {
    this.routines = routines;
    Window window = Window.from(call.params());
    patches = new Patches(window, call.inputShape(0), call.outputShape(), routines);
    isMax = pooling == Pooling.MAX;
    planes = call.outputShape().count(0, 2);
    bandRows = evenShare(patches.rows(), ceilDiv(BAND_POSITIONS, patches.rowLength()), 1);
    offsets = patches.offsets(1, bandRows);
    divisors =
        isMax || pooling == Pooling.SUM
            ? null
            : divisors(call, window, pooling == Pooling.MEAN_WITH_PADS);
  }

  private static float[] divisors(KernelCall call, Window window, boolean withPads) {
    float[] counts = {1};
    for (int i = 0; i < window.rank(); i++) {
      Window.Axis axis = window.axis(i);
      int size = call.outputShape().size(2 + i);
      long low = withPads ? -axis.padBefore() : 0;
      long high = call.inputShape(0).size(2 + i) + (withPads ? (long) axis.padAfter() : 0);
      float[] longer = new float[counts.length * size];
      for (int position = 0; position < size; position++) {
        int inside = 0;
        for (int tap = 0; tap < axis.kernel(); tap++) {
          long read =
              (long) position * axis.stride() + (long) tap * axis.dilation() - axis.padBefore();
          inside += read >= low && read < high ? 1 : 0;
        }
        for (int outer = 0; outer < counts.length; outer++) {
          longer[outer * size + position] = counts[outer] * inside;
        }
      }
      counts = longer;
    }
    return counts;
  }

  @Override
  int units() {
    return planes;
  }

  @Override
  long work() {
    return (long) planes * patches.outputPlane() * offsets.length * PASS_WORK;
  }

  @Override
  void run(int from, int to, Buffer[] inputs, Buffer output, Scratch scratch) {
    float[] y = output.floats();
    float padding = isMax ? Float.NEGATIVE_INFINITY : 0;
    for (int plane = from; plane < to; plane++) {
      int xAt = inputs[0].offset() + plane * patches.inputPlane();
      int yAt = output.offset() + plane * patches.outputPlane();
      for (int row = 0; row < patches.rows(); row += bandRows) {
        int rows = Math.min(bandRows, patches.rows() - row);
        float[] staged =
            patches.stage(
                inputs[0].floats(), xAt, 1, row, rows, bandRows, padding, scratch.patches);
        merge(staged, y, yAt + row * patches.rowLength(), rows * patches.rowLength());
      }
      if (divisors != null) {
        routines.combine(Binary.DIV, y, yAt, divisors, 0, y, yAt, divisors.length);
      }
    }
  }

  private void merge(float[] staged, float[] y, int at, int n) {
    System.arraycopy(staged, offsets[0], y, at, n);
    for (int tap = 1; tap < offsets.length; tap++) {
      routines.combine(isMax ? Binary.MAX : Binary.ADD, y, at, staged, offsets[tap], y, at, n);
    }
  }
}
