package demo;

import dev.pretile.annotations.*;
import dev.pretile.annotations.ops.*;
import dev.pretile.runtime.Tensor;

/** A new head on all-MiniLM-L6-v2, whose own weights stay as they are. */
@Model
@Onnx("all-minilm-l6-v2.onnx")
@Dim(name = "batch_size", value = 3)
@Dim(name = "sequence_length", value = 16)
@Train(
    loss = "loss",
    optimizer = Optimizer.ADAM,
    learningRate = 0.05,
    frozen = {"embeddings.*", "encoder.*", "onnx::*"})
class TopicClassifier {
  @Input(value = "batch_size", type = DType.INT32)
  Tensor label;

  @Cast(in = "attention_mask", to = DType.FLOAT32)
  Tensor mask;

  @Reshape(to = "batch_size, 1, sequence_length")
  Tensor maskRow;

  @MatMul(in = {"maskRow", "last_hidden_state"})
  Tensor total;

  @Reshape(to = "batch_size, 384")
  Tensor pooled;

  @Op(
      type = "LpNormalization",
      attributes = {"axis = 1", "p = 2"})
  Tensor embedding;

  @Linear(units = 3)
  Tensor head;

  @ArgMax(axis = 1)
  @Output
  Tensor topic;

  @CrossEntropy(in = {"head", "label"})
  Tensor loss;
}
