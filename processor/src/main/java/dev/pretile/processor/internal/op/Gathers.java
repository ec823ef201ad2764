package dev.pretile.processor.internal.op;

import java.util.List;

/** Ops that pick elements by indices. An index out of range is an exception at run time. */
final class Gathers {
  static final List<Op> OPS =
      List.of(
          Op.define("Gather", 1)
              .inputs(2)
              .attributes("axis")
              .as(call -> call.g().gather(call.input(0), call.input(1), axis(call))),
          Op.define("GatherElements", 11)
              .inputs(2)
              .attributes("axis")
              .as(call -> call.g().gatherElements(call.input(0), call.input(1), axis(call))));

  private Gathers() {}

  private static int axis(OpCall call) {
    return call.axis("axis", 0, call.input(0).rank());
  }
}
