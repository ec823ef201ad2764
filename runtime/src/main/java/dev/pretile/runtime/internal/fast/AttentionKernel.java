package dev.pretile.runtime.internal.fast;

import dev.pretile.runtime.internal.fast.routine.Layout;
import dev.pretile.runtime.internal.fast.routine.Multiplier;
import dev.pretile.runtime.internal.fast.routine.Product;
import dev.pretile.runtime.internal.fast.routine.Routines;
import dev.pretile.runtime.internal.kernel.KernelCall;
import dev.pretile.runtime.internal.memory.Buffer;
import dev.pretile.runtime.internal.memory.Shape;
import java.util.Arrays;

/** Attention by heads and blocks of queries, whose scores never leave the cache. */
final class AttentionKernel extends DividedKernel {
  private static final int BLOCK_QUERIES = 128;
  private static final int MASK = 3;

  private final Routines routines;
  private final int batch;
  private final int heads;
  private final int keyHeads;
  private final int queries;
  private final int keys;
  private final int keyWidth;
  private final int valueWidth;
  private final int blocks;
  private final float scale;
  private final boolean causal;
  private final Layout queryLayout;
  private final Layout keyLayout;
  private final Layout valueLayout;
  private final Layout scoreLayout;
  private final Layout outputLayout;

  /** The mask's strides over batch, heads, queries and keys. */
  private final int[] maskStrides;

  AttentionKernel(KernelCall call, Routines routines) {
    this.routines = routines;
    heads = call.params().integer("heads");
    keyHeads = call.params().integer("keyHeads");
    scale = (float) call.params().real("scale");
    causal = call.params().flag("causal");
    batch = call.inputShape(0).size(0);
    queries = call.inputShape(0).size(1);
    keys = call.inputShape(1).size(1);
    keyWidth = call.inputShape(0).size(2) / heads;
    valueWidth = call.inputShape(2).size(2) / keyHeads;
    blocks = ceilDiv(queries, BLOCK_QUERIES);
    queryLayout = Layout.rowMajor(heads * keyWidth);
    keyLayout = Layout.strided(1, keyHeads * keyWidth);
    valueLayout = Layout.rowMajor(keyHeads * valueWidth);
    scoreLayout = Layout.rowMajor(keys);
    outputLayout = Layout.rowMajor(heads * valueWidth);
    maskStrides =
        (call.inputs().size() > MASK ? call.inputShape(MASK) : Shape.SCALAR).broadcastStrides(4);
  }

  @Override
  int units() {
    return batch * heads * blocks;
  }

  @Override
  long work() {
    return (long) batch * heads * queries * keys * (keyWidth + valueWidth + 8 * PASS_WORK);
  }

  @Override
  void run(int from, int to, Buffer[] inputs, Buffer output, Scratch scratch) {
    Multiplier multiplier = routines.multiplier(work());
    for (int unit = from; unit < to; unit++) {
      block(
          multiplier,
          unit / blocks / heads,
          unit / blocks % heads,
          unit % blocks * BLOCK_QUERIES,
          inputs,
          output,
          scratch);
    }
  }

  private void block(
      Multiplier multiplier,
      int item,
      int head,
      int first,
      Buffer[] inputs,
      Buffer output,
      Scratch scratch) {
    int rows = Math.min(BLOCK_QUERIES, queries - first);
    int seen = causal ? Math.min(keys, first + rows) : keys;
    int queryAt = (item * queries + first) * heads + head;
    int keyAt = item * keys * keyHeads + head / (heads / keyHeads);
    float[] scores = scratch.partial.atLeast(Math.multiplyExact(rows, keys));
    Product product = scratch.product;
    product.left.set(inputs[0].floats(), inputs[0].offset() + queryAt * keyWidth, queryLayout);
    product.right.set(inputs[1].floats(), inputs[1].offset() + keyAt * keyWidth, keyLayout);
    product.result.set(scores, 0, scoreLayout);
    multiplier.multiply(product, rows, seen, keyWidth);
    for (int row = 0; row < rows; row++) {
      int query = first + row;
      int visible = causal ? Math.min(seen, query + 1) : seen;
      scaleAndMask(
          scores,
          row * keys,
          visible,
          inputs,
          item * maskStrides[0] + head * maskStrides[1] + query * maskStrides[2]);
      softmax(scores, row * keys, visible, seen);
    }
    product.left.set(scores, 0, scoreLayout);
    product.right.set(inputs[2].floats(), inputs[2].offset() + keyAt * valueWidth, valueLayout);
    product.result.set(output.floats(), output.offset() + queryAt * valueWidth, outputLayout);
    multiplier.multiply(product, rows, valueWidth, seen);
  }

  private void scaleAndMask(float[] scores, int at, int n, Buffer[] inputs, int maskAt) {
    if (inputs.length <= MASK) {
      routines.affine(scores, at, scale, 0, scores, at, n);
    } else if (maskStrides[3] == 0) {
      routines.affine(
          scores, at, scale, inputs[MASK].floats()[inputs[MASK].offset() + maskAt], scores, at, n);
    } else {
      routines.addScaled(
          scores, at, scale, inputs[MASK].floats(), inputs[MASK].offset() + maskAt, scores, at, n);
    }
  }

  private void softmax(float[] scores, int at, int visible, int length) {
    float greatest = routines.max(scores, at, visible);
    if (greatest == Float.NEGATIVE_INFINITY) {
      Arrays.fill(scores, at, at + length, 0);
      return;
    }
    // Whole vectors of vanishing scores are cheaper than a tail of single ones.
    int padded = Math.min(length, (visible + Routines.SUM_LANES - 1) & -Routines.SUM_LANES);
    Arrays.fill(scores, at + visible, at + padded, Float.NEGATIVE_INFINITY);
    Arrays.fill(scores, at + padded, at + length, 0);
    routines.exp(scores, at, -greatest, scores, at, padded);
    routines.affine(scores, at, 1 / routines.sum(scores, at, padded), 0, scores, at, padded);
  }
}
