package demo;

import dev.pretile.runtime.Tensor;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import me.tongfei.progressbar.ProgressBar;
import org.apache.commons.csv.CSVRecord;

/** Trains {@link DigitsCnn}, saves it, reloads it, and reads digits that it has never seen. */
public final class TrainDigits {
  private static final int BATCH = 32;
  private static final int EPOCHS = 10;
  private static final int HELD_OUT = 357;
  private static final double PEAK_RATE = 1e-2;

  private TrainDigits() {}

  /** Takes the file to save the trained model to; without one, it uses a temporary file. */
  public static void main(String[] args) throws IOException {
    if (args.length > 1) {
      System.err.println("Usage: TrainDigits [OUTPUT.safetensors]");
      System.exit(2);
    }
    Path checkpoint =
        args.length == 1 ? Path.of(args[0]) : Files.createTempFile("digits", ".safetensors");
    double accuracy = trainAndScore(DigitRows.read(), checkpoint);
    System.out.printf(
        Locale.ROOT,
        "Reloaded from %s, it reads %.1f%% of the %d held-out digits.%n",
        checkpoint.toAbsolutePath(),
        100 * accuracy,
        HELD_OUT);
  }

  /** Trains on all but the last rows, and returns the share of those that are then read rightly. */
  static double trainAndScore(List<CSVRecord> rows, Path checkpoint) {
    int split = rows.size() - HELD_OUT;
    train(new ArrayList<>(rows.subList(0, split))).save(checkpoint);

    CompiledDigitsCnn reloaded = CompiledDigitsCnn.create();
    reloaded.load(checkpoint);
    long right =
        rows.subList(split, rows.size()).stream().filter(row -> isRead(reloaded, row)).count();
    return (double) right / HELD_OUT;
  }

  private static CompiledDigitsCnn train(List<CSVRecord> rows) {
    CompiledDigitsCnn model = CompiledDigitsCnn.create();
    Random random = new Random(0);
    int batches = rows.size() / BATCH;
    int steps = EPOCHS * batches;
    try (ProgressBar progress = new ProgressBar("Training", steps)) {
      for (int step = 0; step < steps; step++) {
        int first = step % batches * BATCH;
        if (first == 0) {
          Collections.shuffle(rows, random);
        }
        List<CSVRecord> batch = rows.subList(first, first + BATCH);
        model.setLearningRate(PEAK_RATE * (1 + Math.cos(Math.PI * step / steps)) / 2);
        Tensor loss = model.train(images(batch), Tensor.of(DigitRows.labels(batch), BATCH)).loss();
        progress
            .step()
            .setExtraMessage(String.format(Locale.ROOT, "loss %.3f", loss.toFloatArray()[0]));
      }
    }
    return model;
  }

  private static boolean isRead(CompiledDigitsCnn model, CSVRecord row) {
    return model.run(images(List.of(row))).digit().toLongArray()[0]
        == DigitRows.labels(List.of(row))[0];
  }

  private static Tensor images(List<CSVRecord> rows) {
    return Tensor.of(DigitRows.pixels(rows), rows.size(), 1, 8, 8);
  }
}
