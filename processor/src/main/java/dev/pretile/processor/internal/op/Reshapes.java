package dev.pretile.processor.internal.op;

import dev.pretile.processor.internal.diagnostic.Code;
import dev.pretile.processor.internal.diagnostic.Rejection;
import dev.pretile.processor.internal.ir.Value;
import dev.pretile.processor.internal.primitive.Rules;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** Ops that keep the elements and their order, and Transpose. */
final class Reshapes {
  static final List<Op> OPS =
      List.of(
          Op.define("Identity", 1).as(call -> call.input(0)),
          Op.define("Reshape", 5).inputs(2).as(Reshapes::reshape),
          Op.define("Reshape", 14).inputs(2).attributes("allowzero").as(Reshapes::reshape),
          Op.define("Flatten", 1).attributes("axis").as(Reshapes::flatten),
          Op.define("Squeeze", 1).attributes("axes").as(Reshapes::squeeze),
          Op.define("Squeeze", 13).inputs(1, 2).as(Reshapes::squeeze),
          Op.define("Unsqueeze", 1)
              .attributes("axes")
              .as(call -> unsqueeze(call, call.ints("axes"))),
          Op.define("Unsqueeze", 13).inputs(2).as(call -> unsqueeze(call, call.longs(1, "axes"))),
          Op.define("Transpose", 1).attributes("perm").as(Reshapes::transpose));

  private Reshapes() {}

  private static Value reshape(OpCall call) {
    Value x = call.input(0);
    long[] given = call.longs(1, "shape");
    long[] sizes = given.clone();
    int open = -1;
    for (int axis = 0; axis < sizes.length; axis++) {
      if (sizes[axis] == -1 && open < 0) {
        open = axis;
        sizes[axis] = 1;
      } else if (sizes[axis] < 0) {
        throw cannotReshape(x, given, "Only one size may be negative, and it must be -1.");
      } else if (sizes[axis] == 0 && !call.flag("allowzero", false)) {
        if (axis >= x.rank()) {
          throw cannotReshape(
              x, given, "A 0 keeps the size of an axis, but it has no axis " + axis + ".");
        }
        sizes[axis] = x.size(axis);
      }
    }
    if (open >= 0) {
      sizes[open] = openSize(x, given, Rules.shape(sizes).elements());
    }
    return call.g().reshape(x, Rules.shape(sizes));
  }

  private static long openSize(Value x, long[] given, long others) {
    long count = x.shape().elements();
    if (others == 0 || count % others != 0) {
      throw cannotReshape(
          x,
          given,
          "The sizes beside the -1 multiply to "
              + others
              + ", which must divide its "
              + count
              + " elements.");
    }
    return count / others;
  }

  private static Rejection cannotReshape(Value x, long[] sizes, String fix) {
    return new Rejection(
        Code.SHAPE_MISMATCH, "Cannot reshape " + x + " to " + Arrays.toString(sizes) + ".", fix);
  }

  private static Value flatten(OpCall call) {
    Value x = call.input(0);
    int axis = call.integer("axis", 1) == x.rank() ? x.rank() : call.axis("axis", 1, x.rank());
    return call.g()
        .reshape(
            x,
            Rules.shape(
                x.shape().range(0, axis).elements(), x.shape().range(axis, x.rank()).elements()));
  }

  private static Value squeeze(OpCall call) {
    Value x = call.input(0);
    long[] given = call.longsOr("axes", 1, new long[0]);
    if (given.length == 0) {
      return call.g()
          .reshape(x, Arrays.stream(x.shape().toArray()).filter(size -> size != 1).toArray());
    }
    BitSet dropped = new BitSet();
    for (long listed : given) {
      int axis = Rules.axis(listed, x.rank());
      if (x.size(axis) != 1) {
        throw new Rejection(
            Code.SHAPE_MISMATCH,
            "Cannot drop axis "
                + listed
                + " of "
                + x
                + ", which has the size "
                + x.size(axis)
                + ".",
            "Only axes of size 1 can be squeezed.");
      }
      dropped.set(axis);
    }
    return call.g()
        .reshape(
            x,
            IntStream.range(0, x.rank()).filter(axis -> !dropped.get(axis)).map(x::size).toArray());
  }

  private static Value unsqueeze(OpCall call, long[] given) {
    Value x = call.input(0);
    int[] sizes = new int[x.rank() + given.length];
    BitSet added = new BitSet();
    Arrays.stream(Axes.distinct(given, sizes.length)).forEach(added::set);
    int next = 0;
    for (int axis = 0; axis < sizes.length; axis++) {
      sizes[axis] = added.get(axis) ? 1 : x.size(next++);
    }
    return call.g().reshape(x, sizes);
  }

  private static Value transpose(OpCall call) {
    Value x = call.input(0);
    long[] reversed = LongStream.range(0, x.rank()).map(axis -> x.rank() - 1 - axis).toArray();
    long[] order = Axes.requireLength(call.ints("perm", reversed), x.rank(), "axes", x);
    return call.g().transpose(x, Axes.distinct(order, x.rank()));
  }
}
