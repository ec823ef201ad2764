package dev.pretile.processor.internal.onnx;

import dev.pretile.runtime.internal.memory.Buffer;
import dev.pretile.runtime.internal.memory.Shape;
import dev.pretile.runtime.internal.memory.TensorType;

/** A tensor's decoded elements. */
public record StoredTensor(Shape shape, Buffer data) {

  public TensorType type() {
    return new TensorType(data.type(), shape);
  }
}
