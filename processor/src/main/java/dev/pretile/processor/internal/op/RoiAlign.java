package dev.pretile.processor.internal.op;

import dev.pretile.annotations.DType;
import dev.pretile.processor.internal.diagnostic.Code;
import dev.pretile.processor.internal.diagnostic.Rejection;
import dev.pretile.processor.internal.ir.Value;
import dev.pretile.processor.internal.primitive.Bounds;
import dev.pretile.processor.internal.primitive.Emitter;
import dev.pretile.processor.internal.primitive.Expr;
import dev.pretile.processor.internal.primitive.Rules;
import dev.pretile.runtime.internal.kernel.Combine;
import dev.pretile.runtime.internal.kernel.Fn;
import dev.pretile.runtime.internal.memory.Shape;
import java.util.List;

/**
 * RoiAlign. Its regions are rows of x1, y1, x2, y2; before opset 16 they were not shifted by half a
 * pixel.
 */
final class RoiAlign {
  /** A position whose taps both lie outside the image. */
  private static final double OUTSIDE = -2;

  static final List<Op> OPS =
      List.of(
          Op.define("RoiAlign", 10)
              .inputs(3)
              .attributes(
                  "mode", "output_height", "output_width", "sampling_ratio", "spatial_scale")
              .as(call -> align(call, false)),
          Op.define("RoiAlign", 16)
              .inputs(3)
              .attributes(
                  "coordinate_transformation_mode",
                  "mode",
                  "output_height",
                  "output_width",
                  "sampling_ratio",
                  "spatial_scale")
              .as(
                  call ->
                      align(
                          call,
                          call.choice(
                                  "coordinate_transformation_mode",
                                  "half_pixel",
                                  "output_half_pixel")
                              .equals("half_pixel"))));

  private RoiAlign() {}

  private static Value align(OpCall call, boolean halfPixel) {
    Emitter g = call.g();
    Value x = call.input(0);
    Rules.floating(x);
    Axes.requireRank(x, 4, "[batch, channels, height, width]");
    Axes.requireRank(call.input(2), 1, "[regions]");
    int regions = call.input(2).size(0);
    Rules.hasShape(call.input(1), Shape.of(regions, 4));
    if (call.integer("sampling_ratio", 0) < 1) {
      throw new Rejection(
          Code.DATA_DEPENDENT_SHAPE,
          "Without a 'sampling_ratio', the number of samples depends on each region's size.",
          "Export it with a sampling_ratio of 1 or more.");
    }
    Value images = g.cast(g.emit(new Bounds(0, x.size(0) - 1), call.input(2)), DType.INT32);
    boolean largest = call.choice("mode", "avg", "max").equals("max");
    Value samples =
        new Sampler(g, Composition.widen(g, x))
            .sample(
                Expr.of(g.reshape(images, regions, 1, 1, 1, 1)),
                List.of(taps(call, 0, halfPixel), taps(call, 1, halfPixel)),
                largest ? Fn.MAX : Fn.ADD);
    return g.cast(
        g.moveAxis(g.reduce(largest ? Combine.MAX : Combine.MEAN, samples, false, 2, 4), -1, 1),
        x.dtype());
  }

  /** For points of the shape [regions, rows, samples, columns, samples]. */
  private static List<Sampler.Tap> taps(OpCall call, int axis, boolean halfPixel) {
    int bins =
        Composition.positive(
            call.integer(axis == 0 ? "output_height" : "output_width", 1), "output size");
    int samples = Rules.size(call.integer("sampling_ratio"));
    Expr start = edge(call, 1 - axis, halfPixel);
    Expr extent = edge(call, 3 - axis, halfPixel).sub(start);
    Shape shape = axis == 0 ? Shape.of(bins, samples, 1, 1) : Shape.of(bins, samples);
    Value offsets = Composition.table(call.g(), start.type(), shape, i -> (i + 0.5) / samples);
    Expr position = start.add(Expr.of(offsets).mul((halfPixel ? extent : extent.max(1)).div(bins)));
    int size = call.input(0).size(2 + axis);
    Expr outside = position.less(-1).apply(Fn.OR, position.greater(size));
    return Sampler.linear(outside.choose(position.number(OUTSIDE), position.max(0).min(size - 1)));
  }

  private static Expr edge(OpCall call, int column, boolean halfPixel) {
    Emitter g = call.g();
    Value edges =
        g.reshape(g.slice(call.input(1), 1, column, 1), call.input(1).size(0), 1, 1, 1, 1);
    return Expr.of(edges)
        .cast(Composition.workingType(call.input(0).dtype()))
        .mul(call.real("spatial_scale", 1))
        .sub(halfPixel ? 0.5 : 0);
  }
}
