package demo;

import static com.google.common.truth.Truth.assertThat;
import static com.google.common.truth.Truth.assertWithMessage;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import dev.pretile.runtime.CompiledModel;
import dev.pretile.runtime.Tensor;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.function.BiFunction;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVParser;
import org.apache.commons.csv.CSVRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TrainingTest {
  private static final int BATCH = 32;

  private static Path data(String name) {
    String folder = System.getProperty("pretile.data", "");
    assumeFalse(folder.isEmpty(), "needs -Dpretile.data");
    return Path.of("..").resolve(folder).resolve("training").resolve(name);
  }

  @Test
  void cnnReadsHeldOutDigitsAfterReloading(@TempDir Path folder) throws IOException {
    List<CSVRecord> rows = DigitRows.read();

    assertThat(TrainDigits.trainAndScore(rows, folder.resolve("cnn.safetensors"))).isAtLeast(0.97);
  }

  @Test
  void newHeadLearnsTopicsOnAFrozenEncoder() throws IOException {
    TrainTopics example = new TrainTopics();
    String frozen = "encoder.layer.5.output.dense.bias";
    Tensor before = example.model().weight(frozen);

    double firstLoss = example.trainOneEpoch();

    assertThat(example.trainOneEpoch()).isLessThan(firstLoss);
    assertThat(example.topics(TrainTopics.UNSEEN))
        .containsExactly("weather", "cooking", "money")
        .inOrder();
    assertThat(example.model().weight(frozen)).isEqualTo(before);
  }

  @Test
  void digitsHasPyTorchsLosses() throws IOException {
    CompiledDigits model = CompiledDigits.create();

    assertLosses(
        model,
        "mlp",
        "adam",
        (pixels, labels) -> model.train(Tensor.of(pixels, BATCH, 64), labels).loss());
  }

  @Test
  void rowTransformerHasPyTorchsLosses() throws IOException {
    CompiledRowTransformer model = CompiledRowTransformer.create();

    assertLosses(
        model,
        "transformer",
        "adamw",
        (pixels, labels) -> model.train(Tensor.of(pixels, BATCH, 8, 8), labels).loss());
  }

  private static List<CSVRecord> losses(Path run) throws IOException {
    CSVFormat format = CSVFormat.DEFAULT.builder().setHeader().get();
    try (CSVParser parser = CSVParser.parse(run.resolve("losses.csv"), UTF_8, format)) {
      return parser.getRecords();
    }
  }

  private static void assertLosses(
      CompiledModel model,
      String network,
      String optimizer,
      BiFunction<float[], Tensor, Tensor> train)
      throws IOException {
    List<CSVRecord> rows = DigitRows.read();
    model.load(data(network).resolve("initial.safetensors"));
    for (CSVRecord expected : losses(data(network).resolve(optimizer))) {
      int step = Integer.parseInt(expected.get("step"));
      List<CSVRecord> batch = rows.subList(BATCH * step, BATCH * (step + 1));
      Tensor loss = train.apply(DigitRows.pixels(batch), Tensor.of(DigitRows.labels(batch), BATCH));
      assertWithMessage("loss %s", step)
          .that(loss.toFloatArray()[0])
          .isWithin(1e-5f)
          .of(Float.parseFloat(expected.get("loss")));
    }
  }
}
