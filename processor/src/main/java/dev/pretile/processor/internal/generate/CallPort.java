package dev.pretile.processor.internal.generate;

import dev.pretile.annotations.DType;
import dev.pretile.runtime.internal.memory.Shape;
import java.util.List;

/**
 * An input or output of one call.
 *
 * @param name as the model spells it
 * @param shapes its shape in each of the call's programs
 */
public record CallPort(String name, DType type, List<Shape> shapes) {
  public CallPort {
    shapes = List.copyOf(shapes);
  }
}
