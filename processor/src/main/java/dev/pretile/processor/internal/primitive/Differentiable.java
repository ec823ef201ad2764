package dev.pretile.processor.internal.primitive;

import dev.pretile.processor.internal.ir.Primitive;

/** A primitive through which gradients flow. */
public interface Differentiable extends Primitive {
  /** Gives each input its gradient. One that is given none has no effect on the result's slope. */
  void backward(Backward b);
}
