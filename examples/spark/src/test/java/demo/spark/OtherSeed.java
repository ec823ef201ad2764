package demo.spark;

import dev.pretile.annotations.Input;
import dev.pretile.annotations.Model;
import dev.pretile.annotations.Output;
import dev.pretile.annotations.ops.Linear;
import dev.pretile.annotations.ops.Relu;
import dev.pretile.runtime.Tensor;

/** The classifier with other weights, so that an executor that does not load them is seen. */
@Model(seed = 7)
class OtherSeed {
  @Input("1, 64")
  Tensor features;

  @Linear(units = 32)
  Tensor hidden;

  @Relu Tensor active;

  @Linear(units = 10)
  @Output
  Tensor logits;
}
