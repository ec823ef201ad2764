package demo.benchmark;

import dev.pretile.runtime.CompiledModel;
import dev.pretile.runtime.RunOptions;
import dev.pretile.runtime.Tensor;
import java.util.Map;
import java.util.Random;
import org.openjdk.jmh.annotations.Level;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.Warmup;

/** A training step of the RowTransformer example, and then its forward pass. */
@Warmup(iterations = 8, time = 2)
public class TrainingBenchmark extends Contest {
  private final Map<String, Tensor> batch =
      Map.of(
          "rows",
          Network.noise(32, 8, 8),
          "label",
          Tensor.of(new Random(0).ints(32, 0, 10).toArray(), 32));

  private CompiledModel model;

  /** A fresh model for each turn, as one that has learnt its only batch has vanishing gradients. */
  @Setup(Level.Iteration)
  public void create() throws ReflectiveOperationException {
    model =
        Network.create(
            Class.forName("demo.CompiledRowTransformer"), RunOptions.defaults().withThreads(1));
  }

  @Override
  Object runFirst() {
    return model.train(batch);
  }

  @Override
  Object runSecond() {
    return model.run(batch);
  }
}
