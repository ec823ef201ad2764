package demo.benchmark;

import ai.onnxruntime.OnnxTensor;
import ai.onnxruntime.OrtEnvironment;
import ai.onnxruntime.OrtException;
import ai.onnxruntime.OrtLoggingLevel;
import ai.onnxruntime.OrtSession;
import dev.pretile.runtime.Tensor;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.nio.LongBuffer;
import java.util.Arrays;
import java.util.Map;
import java.util.TreeMap;

/** ONNX Runtime with its default optimisations, on a given number of threads. */
final class Peer {
  private Peer() {}

  static OrtEnvironment environment() {
    return OrtEnvironment.getEnvironment(OrtLoggingLevel.ORT_LOGGING_LEVEL_ERROR);
  }

  static OrtSession open(String file, int threads) throws OrtException {
    OrtEnvironment environment = environment();
    try (OrtSession.SessionOptions options = new OrtSession.SessionOptions()) {
      options.setIntraOpNumThreads(threads);
      return environment.createSession(file, options);
    }
  }

  static Map<String, OnnxTensor> convert(Map<String, Tensor> tensors) throws OrtException {
    Map<String, OnnxTensor> converted = new TreeMap<>();
    for (Map.Entry<String, Tensor> entry : tensors.entrySet()) {
      converted.put(entry.getKey(), convert(entry.getValue()));
    }
    return converted;
  }

  private static OnnxTensor convert(Tensor tensor) throws OrtException {
    long[] shape = Arrays.stream(tensor.shape()).asLongStream().toArray();
    return switch (tensor.type()) {
      case INT64 ->
          OnnxTensor.createTensor(environment(), LongBuffer.wrap(tensor.toLongArray()), shape);
      case INT32 ->
          OnnxTensor.createTensor(environment(), IntBuffer.wrap(tensor.toIntArray()), shape);
      default ->
          OnnxTensor.createTensor(environment(), FloatBuffer.wrap(tensor.toFloatArray()), shape);
    };
  }

  /** One call of a model with one row in and one out, from an array to an array. */
  static float[] callRow(OrtSession session, float[] row) throws OrtException {
    try (OnnxTensor x =
            OnnxTensor.createTensor(
                environment(), FloatBuffer.wrap(row), new long[] {1, row.length});
        OrtSession.Result result = session.run(Map.of("x", x))) {
      return ((OnnxTensor) result.get(0)).getFloatBuffer().array();
    }
  }

  /** Refuses to time engines that compute different things. */
  static void requireAgreement(String name, float[] ours, float[] theirs) {
    for (int i = 0; i < theirs.length; i++) {
      if (!(Math.abs(ours[i] - theirs[i]) <= 1e-4 + 1e-3 * Math.abs(theirs[i]))) {
        throw new IllegalStateException(
            name + "[" + i + "] is " + ours[i] + " but ONNX Runtime has " + theirs[i]);
      }
    }
  }
}
