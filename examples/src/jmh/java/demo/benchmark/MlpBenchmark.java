package demo.benchmark;

import ai.onnxruntime.OrtException;
import ai.onnxruntime.OrtSession;
import dev.pretile.runtime.Tensor;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.TearDown;

/** One call of a tiny model, from an array to an array, here and in ONNX Runtime. */
public class MlpBenchmark extends Contest {
  private final float[] row = Network.noise(64).toFloatArray();
  private final CompiledMlp model = CompiledMlp.create();
  private OrtSession session;

  static Path file() throws IOException {
    return Files.write(Files.createDirectories(Network.WORK).resolve("mlp.onnx"), MlpFile.bytes());
  }

  @Setup
  public void open() throws IOException, OrtException {
    session = Peer.open(file().toString(), 1);
    Peer.requireAgreement("y", runFirst(), runSecond());
  }

  @TearDown
  public void close() throws OrtException {
    session.close();
  }

  @Override
  float[] runFirst() {
    return model.run(Tensor.of(row, 1, 64)).y().toFloatArray();
  }

  @Override
  float[] runSecond() throws OrtException {
    return Peer.callRow(session, row);
  }
}
