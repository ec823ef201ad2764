package dev.pretile.processor.internal.ir;

import dev.pretile.processor.internal.diagnostic.Origin;
import dev.pretile.runtime.internal.memory.Buffer;
import java.util.List;

/**
 * A tensor that outlives a call, with its first value.
 *
 * @param key the name by which users and a model's other programs know it; constants have none
 * @param data all its elements, or one that they all equal
 * @param aliases other names that a weights file may hold a copy of it under
 */
public record Stored(
    Value value, String key, Buffer data, boolean trainable, List<String> aliases, Origin origin) {

  public Stored {
    aliases = List.copyOf(aliases);
  }

  /** All the elements. */
  public Buffer elements() {
    if (data.size() == value.shape().count()) {
      return data;
    }
    Buffer whole = Buffer.allocate(value.dtype(), value.shape().count());
    data.copyTo(0, whole, 0, Math.min(1, whole.size()));
    whole.repeatFirst();
    return whole;
  }
}
