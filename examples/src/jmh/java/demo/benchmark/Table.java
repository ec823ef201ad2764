package demo.benchmark;

import static demo.benchmark.Measurements.VECTORS;

import demo.benchmark.Measurements.Pair;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.function.ToDoubleFunction;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Prints the performance table as Markdown. The arguments are {@code quick}, for fewer tries, and a
 * regular expression that picks rows.
 */
public final class Table {
  private final Measurements measure;
  private final Pattern wanted;

  private Table(Measurements measure, Pattern wanted) {
    this.measure = measure;
    this.wanted = wanted;
  }

  public static void main(String[] args) throws Exception {
    List<String> words = new ArrayList<>(List.of(args));
    Table table =
        new Table(
            new Measurements(words.remove("quick")),
            Pattern.compile(String.join(" ", words), Pattern.CASE_INSENSITIVE));
    System.out.printf(
        "JDK %s, %s, %d processors%n",
        Runtime.version(),
        System.getProperty("os.arch"),
        Runtime.getRuntime().availableProcessors());
    table.besideThePeer();
    table.besideItself();
  }

  private void besideThePeer() throws Exception {
    System.out.printf(
        "%n| Case | Pretile | ONNX Runtime | Ratio | Goal |%n|---|--:|--:|--:|--:|%n");
    for (int tokens : new int[] {16, 128}) {
      Network network = Network.valueOf("MINILM_" + tokens);
      String name = "MiniLM, " + tokens + " tokens, ";
      ratio(name + "1 thread", "1.0", () -> measure.modelInSeveralProcesses(network, 1));
      ratio(name + "2 threads", "1.0", () -> measure.modelInSeveralProcesses(network, 2));
      ratio(name + "no vector module", "3.0", () -> measure.model(network, 1));
    }
    models();
    ratio("MLP 64-32-10, one call", "0.2", () -> measure.contest(MlpBenchmark.class));
    ratio("Launch to first result, MLP", "0.6", () -> measure.launch("mlp", MlpBenchmark.file()));
    ratio(
        "Launch to first result, MiniLM",
        "1.5",
        () -> measure.launch("minilm", Network.MINILM_16.file()));
    ratio("Peak resident memory, MiniLM, `" + Measurements.HEAP + "`", "1.25", measure::peakMemory);
    for (String flag : List.of("-XX:UseAVX=2", "-XX:-UseFMA", "-XX:TieredStopAtLevel=1")) {
      ratio(
          "MiniLM, 16 tokens, `" + flag + "`",
          "",
          () ->
              measure.model(
                  Network.MINILM_16, 1, VECTORS, "-XX:+IgnoreUnrecognizedVMOptions", flag));
    }
  }

  private void models() throws Exception {
    if (System.getProperty("pretile.data", "").isEmpty()) {
      System.out.println("| Model rows need `-Dpretile.data` | | | | |");
      return;
    }
    List<Network> networks = Stream.of(Network.values()).filter(Network::needsData).toList();
    List<Pair> results = new ArrayList<>();
    for (Network network : networks) {
      String name = "Model " + network.name().toLowerCase(Locale.ROOT).replace('_', '-');
      ratio(name, "1.5", () -> measure.model(network, 1, VECTORS)).ifPresent(results::add);
    }
    if (results.size() == networks.size()) {
      double mean =
          Math.exp(
              results.stream().mapToDouble(pair -> Math.log(pair.ratio())).average().orElseThrow());
      System.out.printf("| Those models' geometric mean | | | %s | 1.0 |%n", digits(mean));
    }
  }

  private void besideItself() throws Exception {
    System.out.printf("%n| Case | First | Second | Figure | Goal |%n|---|--:|--:|--:|--:|%n");
    ratio(
        "Throughput: one caller's time over two callers'",
        "at least 1.7",
        () -> measure.contest(CallersBenchmark.class));
    ratio(
        "RowTransformer: training step over forward pass",
        "4",
        () -> measure.contest(TrainingBenchmark.class));
    ToDoubleFunction<Pair> addedSeconds = pair -> (pair.first() - pair.second()) / 1000;
    row(
        "javac, Digits: seconds that the processor adds",
        "1",
        () -> measure.javac("Digits"),
        addedSeconds);
    row(
        "javac, SentenceEncoder: seconds that the processor adds",
        "6",
        () -> measure.javac("SentenceEncoder"),
        addedSeconds);
    ratio("javac: 8,000 ops over 800", "15", () -> measure.javacGrowth(200));
  }

  private Optional<Pair> ratio(String name, String goal, Callable<Pair> measurement)
      throws Exception {
    return row(name, goal, measurement, Pair::ratio);
  }

  private Optional<Pair> row(
      String name, String goal, Callable<Pair> measurement, ToDoubleFunction<Pair> figure)
      throws Exception {
    if (!wanted.matcher(name).find()) {
      return Optional.empty();
    }
    Pair pair = measurement.call();
    System.out.printf(
        "| %s | %s %s | %s %s | %s | %s |%n",
        name,
        digits(pair.first()),
        pair.unit(),
        digits(pair.second()),
        pair.unit(),
        digits(figure.applyAsDouble(pair)),
        goal);
    return Optional.of(pair);
  }

  private static String digits(double value) {
    return Double.isFinite(value)
        ? BigDecimal.valueOf(value).round(new MathContext(3)).toPlainString()
        : "unknown";
  }
}
