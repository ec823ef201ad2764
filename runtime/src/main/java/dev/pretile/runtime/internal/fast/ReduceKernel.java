package dev.pretile.runtime.internal.fast;

import dev.pretile.runtime.internal.fast.routine.Binary;
import dev.pretile.runtime.internal.fast.routine.Routines;
import dev.pretile.runtime.internal.kernel.Combine;
import dev.pretile.runtime.internal.kernel.KernelCall;
import dev.pretile.runtime.internal.memory.Buffer;
import dev.pretile.runtime.internal.memory.Shape;
import java.util.Arrays;

/** Sums, means and maxima over any axes. */
final class ReduceKernel extends DividedKernel {
  /** A longer run is summed in pieces and those in double, which bounds the rounding error. */
  private static final int PIECE = 2048;

  private final Routines routines;
  private final Combine combine;
  private final Walk kept;
  private final Walk reduced;
  private final int results;
  private final int terms;

  /** Whether neighbouring results read neighbouring elements; else neighbouring terms do. */
  private final boolean acrossResults;

  ReduceKernel(KernelCall call, Combine combine, Routines routines) {
    this.routines = routines;
    this.combine = combine;
    Shape shape = call.inputShape(0);
    int[] keptSizes = shape.toArray();
    int[] reducedSizes = Shape.SCALAR.padTo(shape.rank()).toArray();
    for (int axis : call.params().ints("axes")) {
      reducedSizes[axis] = keptSizes[axis];
      keptSizes[axis] = 1;
    }
    kept = Walk.of(keptSizes, shape.strides());
    reduced = Walk.of(reducedSizes, shape.strides());
    results = call.outputShape().count();
    terms = shape.count() / results;
    acrossResults = reduced.step(0) != 1;
  }

  @Override
  int units() {
    return acrossResults ? ceilDiv(results, Routines.SUM_LANES * 4) : results;
  }

  @Override
  long work() {
    return (long) results * terms * PASS_WORK;
  }

  @Override
  void run(int from, int to, Buffer[] inputs, Buffer output, Scratch scratch) {
    float[] x = inputs[0].floats();
    int unit = acrossResults ? Routines.SUM_LANES * 4 : 1;
    int end = (int) Math.min(results, (long) to * unit);
    for (int result = from * unit; result < end; ) {
      int xAt = inputs[0].offset() + kept.offset(0, result);
      int n =
          acrossResults
              ? Math.min(
                  Math.min(PIECE, end - result), kept.runLength() - result % kept.runLength())
              : 1;
      if (acrossResults) {
        mergeRuns(x, xAt, output.floats(), output.offset() + result, n, scratch);
      } else {
        output.floats()[output.offset() + result] =
            combine == Combine.MAX ? greatest(x, xAt) : sum(x, xAt);
      }
      result += n;
    }
  }

  private float greatest(float[] x, int xAt) {
    float greatest = Float.NEGATIVE_INFINITY;
    for (int run = 0, length = reduced.runLength(); run * length < terms; run++) {
      greatest = Math.max(greatest, routines.max(x, xAt + reduced.runStart(0, run), length));
    }
    return greatest;
  }

  private float sum(float[] x, int xAt) {
    double sum = 0;
    for (int run = 0, length = reduced.runLength(); run * length < terms; run++) {
      int start = xAt + reduced.runStart(0, run);
      for (int left = length; left > 0; left -= PIECE) {
        sum += routines.sum(x, start + length - left, Math.min(PIECE, left));
      }
    }
    return (float) (combine == Combine.MEAN ? sum / terms : sum);
  }

  /**
   * Merges groups of terms apart and then the groups, so that no sum grows very long. A group is
   * summed in order, as NumPy and ONNX Runtime do: a model that subtracts such sums from one
   * another gives other results under any other rounding.
   */
  private void mergeRuns(float[] x, int xAt, float[] y, int yAt, int n, Scratch scratch) {
    int group = Math.max(PIECE, (int) Math.sqrt(terms));
    mergeTerms(x, xAt, 0, Math.min(group, terms), y, yAt, n);
    float[] partial = scratch.partial.atLeast(n);
    for (int left = terms - group; left > 0; left -= group) {
      mergeTerms(x, xAt, terms - left, Math.min(group, left), partial, 0, n);
      routines.combine(merge(), y, yAt, partial, 0, y, yAt, n);
    }
    if (combine == Combine.MEAN) {
      Arrays.fill(partial, 0, n, (float) terms);
      routines.combine(Binary.DIV, y, yAt, partial, 0, y, yAt, n);
    }
  }

  private void mergeTerms(float[] x, int xAt, int first, int count, float[] y, int yAt, int n) {
    System.arraycopy(x, xAt + reduced.offset(0, first), y, yAt, n);
    for (int term = first + 1; term < first + count; term++) {
      routines.combine(merge(), y, yAt, x, xAt + reduced.offset(0, term), y, yAt, n);
    }
  }

  private Binary merge() {
    return combine == Combine.MAX ? Binary.MAX : Binary.ADD;
  }
}
