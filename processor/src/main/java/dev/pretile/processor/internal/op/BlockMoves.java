package dev.pretile.processor.internal.op;

import dev.pretile.processor.internal.diagnostic.Code;
import dev.pretile.processor.internal.diagnostic.Rejection;
import dev.pretile.processor.internal.ir.Value;
import dev.pretile.processor.internal.primitive.Emitter;
import dev.pretile.processor.internal.primitive.Rules;
import java.util.List;

/** Ops that move square blocks of an image between its channels and its plane. */
final class BlockMoves {
  static final List<Op> OPS =
      List.of(
          Op.define("DepthToSpace", 1).attributes("blocksize").as(BlockMoves::toSpace),
          Op.define("DepthToSpace", 11).attributes("blocksize", "mode").as(BlockMoves::toSpace),
          Op.define("SpaceToDepth", 1).attributes("blocksize").as(BlockMoves::toDepth));

  private BlockMoves() {}

  private static Value toSpace(OpCall call) {
    Emitter g = call.g();
    Value x = image(call);
    int block = call.positive("blocksize");
    int channels = quotient(x, 1, (long) block * block);
    Value moved =
        call.choice("mode", "DCR", "CRD").equals("DCR")
            ? g.transpose(
                g.reshape(x, x.size(0), block, block, channels, x.size(2), x.size(3)),
                0,
                3,
                4,
                1,
                5,
                2)
            : g.transpose(
                g.reshape(x, x.size(0), channels, block, block, x.size(2), x.size(3)),
                0,
                1,
                4,
                2,
                5,
                3);
    return g.reshape(
        moved,
        Rules.shape(x.size(0), channels, (long) x.size(2) * block, (long) x.size(3) * block));
  }

  private static Value toDepth(OpCall call) {
    Emitter g = call.g();
    Value x = image(call);
    int block = call.positive("blocksize");
    int height = quotient(x, 2, block);
    int width = quotient(x, 3, block);
    Value moved =
        g.transpose(
            g.reshape(x, x.size(0), x.size(1), height, block, width, block), 0, 3, 5, 1, 2, 4);
    return g.reshape(
        moved, Rules.shape(x.size(0), moved.shape().range(1, 4).elements(), height, width));
  }

  static Value image(OpCall call) {
    Axes.requireRank(call.input(0), 4, "[batch, channels, height, width]");
    return call.input(0);
  }

  private static int quotient(Value x, int axis, long divisor) {
    if (x.size(axis) % divisor != 0) {
      throw new Rejection(
          Code.SHAPE_MISMATCH,
          "Axis " + axis + " of " + x + " is not a multiple of " + divisor + ".",
          "Change its size or the block size.");
    }
    return (int) (x.size(axis) / divisor);
  }
}
