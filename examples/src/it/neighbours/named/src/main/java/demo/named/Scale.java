package demo.named;

import dev.pretile.annotations.Input;
import dev.pretile.annotations.Model;
import dev.pretile.annotations.Output;
import dev.pretile.annotations.Weight;
import dev.pretile.annotations.ops.Mul;
import dev.pretile.runtime.Tensor;

/** Multiplies by the factor in its weights file. */
@Model(weights = "weights/named.safetensors")
public class Scale {
  @Input("1")
  Tensor x;

  @Weight("1")
  Tensor factor;

  @Mul(in = {"x", "factor"})
  @Output
  Tensor y;

  private Scale() {}
}
