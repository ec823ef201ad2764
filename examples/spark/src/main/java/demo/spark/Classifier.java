package demo.spark;

import dev.pretile.annotations.Input;
import dev.pretile.annotations.Model;
import dev.pretile.annotations.Output;
import dev.pretile.annotations.ops.Linear;
import dev.pretile.annotations.ops.Relu;
import dev.pretile.runtime.Tensor;

/** Scores 64 features against 10 classes. Its weights have the names of the digits example's. */
@Model
class Classifier {
  static final int BATCH = 32;
  static final int FEATURES = 64;
  static final int CLASSES = 10;

  @Input(BATCH + ", " + FEATURES)
  Tensor features;

  @Linear(units = 32)
  Tensor hidden;

  @Relu Tensor active;

  @Linear(units = CLASSES)
  @Output
  Tensor logits;
}
