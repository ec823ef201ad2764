package dev.pretile.processor.internal.op;

import dev.pretile.annotations.DType;
import dev.pretile.processor.internal.diagnostic.Code;
import dev.pretile.processor.internal.diagnostic.Rejection;
import dev.pretile.processor.internal.ir.Value;
import java.util.List;

/** Dropout, which outside training passes its input on with a mask that keeps everything. */
final class Dropout {
  static final List<Op> OPS =
      List.of(
          Op.define("Dropout", 6)
              .attributes("is_test", "ratio")
              .asMany(call -> keepAll(call, call.input(0).dtype())),
          Op.define("Dropout", 7)
              .attributes("ratio")
              .asMany(call -> keepAll(call, call.input(0).dtype())),
          Op.define("Dropout", 10).attributes("ratio").asMany(call -> keepAll(call, DType.BOOL)),
          Op.define("Dropout", 12).inputs(1, 3).attributes("seed").asMany(Dropout::switchable));

  private Dropout() {}

  private static List<Value> switchable(OpCall call) {
    boolean drops =
        call.hasInput(2)
            && call.oneNumber(2, "training mode") != 0
            && (!call.hasInput(1) || call.oneNumber(1, "ratio") != 0);
    if (drops) {
      throw new Rejection(
          Code.UNSUPPORTED,
          "Dropout in training mode gives random results.",
          "Export the model for inference.");
    }
    return keepAll(call, DType.BOOL);
  }

  private static List<Value> keepAll(OpCall call, DType maskType) {
    Value x = call.input(0, TypeSet.FLOATING);
    return call.outputs() < 2 ? List.of(x) : List.of(x, call.g().filled(maskType, x.shape(), 1));
  }
}
