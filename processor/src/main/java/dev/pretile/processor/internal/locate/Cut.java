package dev.pretile.processor.internal.locate;

import dev.pretile.processor.internal.ir.Node;
import dev.pretile.processor.internal.ir.Primitive;
import dev.pretile.processor.internal.ir.Value;
import dev.pretile.processor.internal.primitive.Conv;
import dev.pretile.processor.internal.primitive.ConvTranspose;
import dev.pretile.processor.internal.primitive.ConvWeightGradient;
import dev.pretile.processor.internal.primitive.Elementwise;
import dev.pretile.processor.internal.primitive.MatMul;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A way to compute a node's result in parts along one of its axes.
 *
 * @param inputAxes for each input, the axis that is cut with it, or {@link #WHOLE}
 */
record Cut(int axis, List<Integer> inputAxes) {
  static final int WHOLE = -1;

  static List<Cut> allOf(Node node) {
    return IntStream.range(0, node.output().rank())
        .filter(axis -> node.output().size(axis) > 1)
        .mapToObj(
            axis ->
                leadingAxes(node, axis).map(leading -> withBroadcastInputs(node, axis, leading)))
        .flatMap(Optional::stream)
        .toList();
  }

  /** The axes of the inputs that do not simply broadcast to the result. */
  private static Optional<List<Integer>> leadingAxes(Node node, int axis) {
    Primitive primitive = node.primitive();
    if (primitive instanceof Elementwise) {
      return Optional.of(List.of());
    } else if (primitive instanceof MatMul product) {
      return Optional.of(productAxes(node, product, axis));
    } else if (primitive instanceof Conv conv) {
      return convolutionAxes(axis, conv.groups(), 0, conv.epilogue().firstExtra());
    } else if (primitive instanceof ConvTranspose conv) {
      return convolutionAxes(axis, conv.groups(), 1, node.inputs().size());
    }
    return primitive instanceof ConvWeightGradient conv && axis == 0 && conv.groups() == 1
        ? Optional.of(List.of(WHOLE, 1))
        : Optional.empty();
  }

  private static List<Integer> productAxes(Node node, MatMul product, int axis) {
    Value a = node.input(0);
    Value b = node.input(1);
    int fromEnd = node.output().rank() - axis;
    List<Integer> axes =
        fromEnd == 1
            ? List.of(WHOLE, b.rank() - (product.transposeB() ? 2 : 1), 0)
            : fromEnd == 2
                ? List.of(a.rank() - (product.transposeA() ? 1 : 2), WHOLE, WHOLE)
                : List.of(aligned(a, fromEnd), aligned(b, fromEnd), WHOLE);
    return axes.subList(0, product.epilogue().firstExtra());
  }

  private static Optional<List<Integer>> convolutionAxes(
      int axis, int groups, int weightsAxis, int operands) {
    if (axis == 0) {
      return Optional.of(List.of(0, WHOLE, WHOLE).subList(0, operands));
    }
    return axis == 1 && groups == 1
        ? Optional.of(List.of(WHOLE, weightsAxis, 0).subList(0, operands))
        : Optional.empty();
  }

  private static Cut withBroadcastInputs(Node node, int axis, List<Integer> leading) {
    Stream<Integer> rest =
        node.inputs().stream()
            .skip(leading.size())
            .map(input -> aligned(input, node.output().rank() - axis));
    return new Cut(axis, Stream.concat(leading.stream(), rest).toList());
  }

  private static int aligned(Value input, int fromEnd) {
    return fromEnd <= input.rank() && input.size(-fromEnd) > 1 ? input.rank() - fromEnd : WHOLE;
  }
}
