package demo.spark;

import com.google.common.collect.Iterators;
import dev.pretile.runtime.RunOptions;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.FloatBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import org.apache.spark.SparkEnv;
import org.apache.spark.api.java.function.MapPartitionsFunction;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.util.CollectionAccumulator;

/**
 * Turns rows of (id, features) into rows of (id, logits), a batch at a time.
 *
 * @param weights the bytes of a safetensors file
 * @param loads gets an executor's id each time that it loads the weights
 */
record Scorer(Broadcast<byte[]> weights, CollectionAccumulator<String> loads)
    implements MapPartitionsFunction<Row, Row> {

  /** Static, so that all the tasks in an executor share one model; {@code run} is thread-safe. */
  private static final Map<Long, CompiledClassifier> MODELS = new ConcurrentHashMap<>();

  @Override
  public Iterator<Row> call(Iterator<Row> rows) {
    CompiledClassifier model = MODELS.computeIfAbsent(weights.id(), id -> load());
    Iterator<List<Row>> batches = Iterators.partition(rows, Classifier.BATCH);
    return Iterators.concat(Iterators.transform(batches, batch -> score(model, batch)));
  }

  private CompiledClassifier load() {
    // Spark already gives each core a task.
    CompiledClassifier model = CompiledClassifier.create(RunOptions.defaults().withThreads(1));
    try {
      Path file = Files.write(Files.createTempFile("weights", ".safetensors"), weights.value());
      try {
        model.load(file);
      } finally {
        Files.delete(file);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    loads.add(SparkEnv.get().executorId());
    return model;
  }

  /** A partition's last batch is padded with zeros, whose scores are dropped. */
  private static Iterator<Row> score(CompiledClassifier model, List<Row> batch) {
    FloatBuffer features = FloatBuffer.allocate(Classifier.BATCH * Classifier.FEATURES);
    batch.forEach(row -> features(row).forEach(features::put));
    float[] logits = model.run(features.array()).logits().toFloatArray();
    return IntStream.range(0, batch.size())
        .mapToObj(
            i ->
                RowFactory.create(
                    batch.get(i).get(0),
                    Arrays.copyOfRange(
                        logits, i * Classifier.CLASSES, (i + 1) * Classifier.CLASSES)))
        .iterator();
  }

  private static List<Float> features(Row row) {
    List<Float> features = row.isNullAt(1) ? List.of() : row.getList(1);
    long present = features.stream().filter(value -> value != null).count();
    if (present != Classifier.FEATURES || features.size() != present) {
      throw new IllegalArgumentException(
          "Row "
              + row.get(0)
              + " has "
              + present
              + " features and "
              + (features.size() - present)
              + " nulls; the model takes "
              + Classifier.FEATURES
              + " features");
    }
    return features;
  }
}
