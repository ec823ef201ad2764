package dev.pretile.processor.builds;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.pretile.processor.testing.Scratch;
import dev.pretile.runtime.CompiledModel;
import dev.pretile.runtime.Tensor;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Path;
import java.util.Map;

/** The smallest model with a file: it multiplies by the factor that the file holds. */
final class ScaleModel {
  static final String FILE = "scale.safetensors";
  static final String SOURCE = source(FILE);

  private ScaleModel() {}

  static String source(String file) {
    return """
    @Model(weights = "%s")
    public class Scale {
      @Input("1") Tensor x;
      @Weight("1") Tensor factor;
      @Mul(in = {"x", "factor"}) @Output Tensor y;
    }
    """
        .replace("%s", file);
  }

  static byte[] weights(float factor) {
    byte[] header =
        "{\"factor\":{\"dtype\":\"F32\",\"shape\":[1],\"data_offsets\":[0,4]}}".getBytes(UTF_8);
    return ByteBuffer.allocate(Long.BYTES + header.length + Float.BYTES)
        .order(ByteOrder.LITTLE_ENDIAN)
        .putLong(header.length)
        .put(header)
        .putFloat(factor)
        .array();
  }

  /** A new folder that holds the file. */
  static Path folder(float factor) {
    return Scratch.write(Scratch.folder().resolve(FILE), weights(factor)).getParent();
  }

  /** A new jar that holds the file. */
  static Path jar(float factor) {
    return Jars.of(folder(factor));
  }

  static float factorOf(CompiledModel model) {
    return model.run(Map.of("x", Tensor.of(new float[] {1}, 1))).get("y").toFloatArray()[0];
  }
}
