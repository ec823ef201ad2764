package demo;

import dev.pretile.annotations.*;
import dev.pretile.annotations.ops.*;
import dev.pretile.runtime.Tensor;

/** A small convolutional network for 8x8 handwritten digits. */
@Model
@Dim(
    name = "batch",
    value = {1, 32})
@Train(loss = "loss", optimizer = Optimizer.ADAMW)
class DigitsCnn {
  @Input("batch, 1, 8, 8")
  Tensor image;

  @Input(value = "batch", type = DType.INT32)
  Tensor label;

  @Apply(in = "image")
  @Dim(name = "width", value = 16)
  Layer first;

  @Apply
  @Dim(name = "width", value = 32)
  Layer second;

  @MaxPool(kernel = 2)
  Tensor pooled;

  @Apply
  @Dim(name = "width", value = 32)
  Layer third;

  @Flatten Tensor features;

  @Dropout(p = 0.3)
  Tensor thinned;

  @Linear(units = 10)
  Tensor logits;

  @ArgMax(axis = 1)
  @Output
  Tensor digit;

  @CrossEntropy(
      in = {"logits", "label"},
      labelSmoothing = 0.1)
  Tensor loss;

  @Block
  static class Layer {
    @Input Tensor x;

    @Conv(kernel = 3, pads = 1, bias = false)
    @Bind("channels = width")
    Tensor conv;

    @BatchNorm Tensor norm;
    @Relu @Output Tensor y;
  }
}
