package dev.pretile.processor.internal.op;

import dev.pretile.annotations.DType;
import dev.pretile.processor.internal.ir.Value;
import dev.pretile.processor.internal.primitive.Emitter;
import dev.pretile.processor.internal.primitive.Expr;
import java.util.List;

/** Products and convolutions of quantised tensors. */
final class QuantizedProducts {
  private static final int OUTPUT_SCALE = 6;
  private static final int OUTPUT_ZERO = 7;
  private static final int BIAS = 8;

  static final List<Op> OPS =
      List.of(
          Op.define("MatMulInteger", 10)
              .inputs(2, 4)
              .as(
                  call ->
                      call.g()
                          .map(
                              IntegerProducts.matMul(
                                  call.g(),
                                  call.input(0),
                                  call.optionalInput(2),
                                  call.input(1),
                                  call.optionalInput(3)))),
          Op.define("ConvInteger", 10)
              .inputs(2, 4)
              .attributes(IntegerProducts.CONV_ATTRIBUTES)
              .as(
                  call ->
                      call.g()
                          .map(
                              IntegerProducts.conv(
                                  call,
                                  call.input(0),
                                  call.optionalInput(2),
                                  call.input(1),
                                  call.optionalInput(3)))),
          Op.define("QLinearMatMul", 10)
              .inputs(OUTPUT_ZERO + 1)
              .as(QuantizedProducts::linearMatMul),
          Op.define("QLinearConv", 10)
              .inputs(OUTPUT_ZERO + 1, BIAS + 1)
              .attributes(IntegerProducts.CONV_ATTRIBUTES)
              .as(QuantizedProducts::linearConv));

  private QuantizedProducts() {}

  private static Value linearMatMul(OpCall call) {
    return requantize(
        call,
        IntegerProducts.matMul(
            call.g(), call.input(0), call.input(2), call.input(3), call.input(5)),
        -2,
        -1);
  }

  private static Value linearConv(OpCall call) {
    int channels = 1 - call.input(0).rank();
    Expr sums =
        IntegerProducts.conv(call, call.input(0), call.input(2), call.input(3), call.input(5));
    return requantize(
        call,
        call.hasInput(BIAS)
            ? sums.add(Expr.of(IntegerProducts.along(call.g(), call.input(BIAS), channels)))
            : sums,
        channels,
        channels);
  }

  private static Value requantize(OpCall call, Expr sums, int firstAxis, int secondAxis) {
    Emitter g = call.g();
    Value factor =
        g.map(
            scale(call, 1, firstAxis)
                .mul(scale(call, 4, secondAxis))
                .div(scale(call, OUTPUT_SCALE, firstAxis)));
    Value zeroPoint = IntegerProducts.along(g, call.input(OUTPUT_ZERO), firstAxis);
    return g.map(
        Quantization.quantize(
            sums.cast(DType.FLOAT32).mul(Expr.of(factor)), zeroPoint, zeroPoint.dtype()));
  }

  static Expr scale(OpCall call, int index, int axis) {
    return Expr.of(IntegerProducts.along(call.g(), call.input(index), axis)).cast(DType.FLOAT32);
  }
}
