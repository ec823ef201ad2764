package demo.benchmark;

import ai.onnxruntime.OrtSession;
import dev.pretile.annotations.DType;
import dev.pretile.runtime.Tensor;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.openjdk.jmh.results.IterationResult;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.ChainedOptionsBuilder;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.openjdk.jmh.runner.options.TimeValue;
import org.openjdk.jmh.runner.options.VerboseMode;

/**
 * Takes the table's figures, each as the best of several tries that alternate between two sides.
 */
final class Measurements {
  static final String VECTORS = "--add-modules=jdk.incubator.vector";
  static final String HEAP = "-Xmx168m";

  /** A figure and what it is compared with. */
  record Pair(double first, double second, String unit) {
    double ratio() {
      return first / second;
    }

    Pair best(Pair other) {
      return new Pair(Math.min(first, other.first), Math.min(second, other.second), unit);
    }
  }

  private final boolean quick;

  Measurements(boolean quick) {
    this.quick = quick;
  }

  Pair model(Network network, int threads, String... flags) throws RunnerException {
    return contest(
        ModelBenchmark.class,
        new OptionsBuilder()
            .param("network", network.name())
            .param("threads", Integer.toString(threads)),
        flags);
  }

  /** For a close contest: a shared host's slow spells can outlast one process. */
  Pair modelInSeveralProcesses(Network network, int threads) throws Exception {
    return bestOf(quick ? 1 : 3, () -> model(network, threads, VECTORS));
  }

  Pair contest(Class<? extends Contest> contest) throws RunnerException {
    return contest(contest, new OptionsBuilder(), VECTORS);
  }

  private Pair contest(
      Class<? extends Contest> contest, ChainedOptionsBuilder options, String... flags)
      throws RunnerException {
    options
        .include(contest.getName() + ".inTurns")
        .verbosity(VerboseMode.SILENT)
        .shouldFailOnError(true)
        .jvmArgs(flags)
        .jvmArgsAppend("-Dpretile.data=" + System.getProperty("pretile.data", ""))
        .warmupTime(TimeValue.milliseconds(quick ? 1500 : 2000))
        .measurementIterations(quick ? 12 : 50);
    double[] best = {Double.POSITIVE_INFINITY, Double.POSITIVE_INFINITY};
    int turn = 0;
    for (IterationResult iteration :
        new Runner(options.build())
            .runSingle()
            .getBenchmarkResults()
            .iterator()
            .next()
            .getIterationResults()) {
      best[turn] = Math.min(best[turn], iteration.getPrimaryResult().getScore() / 1000);
      turn = 1 - turn;
    }
    return new Pair(best[0], best[1], "ms");
  }

  Pair launch(String model, Path file) throws Exception {
    return bestOf(
        quick ? 3 : 7,
        () ->
            new Pair(
                ours(List.of(), model, 0).firstLineMillis(),
                theirs(List.of(), model, 0, file).firstLineMillis(),
                "ms"));
  }

  /** Runs for long enough that the vector kernels have taken over and packed the weights. */
  Pair peakMemory() throws Exception {
    String ours = ours(List.of(HEAP), "minilm", 3000).lastLine();
    String theirs = theirs(List.of(HEAP), "minilm", 1000, Network.MINILM_16.file()).lastLine();
    return new Pair(Double.parseDouble(ours) / 1024, Double.parseDouble(theirs) / 1024, "MB");
  }

  private static Processes.Output ours(List<String> flags, String model, int millis)
      throws Exception {
    List<String> all = Stream.concat(flags.stream(), Stream.of(VECTORS)).toList();
    return Processes.java(
        all,
        Launch.Ours.class,
        List.of(Tensor.class, DType.class),
        model,
        Integer.toString(millis));
  }

  private static Processes.Output theirs(List<String> flags, String model, int millis, Path file)
      throws Exception {
    return Processes.java(
        flags,
        Launch.Theirs.class,
        List.of(OrtSession.class),
        model,
        Integer.toString(millis),
        file.toString());
  }

  /** Javac on one of the examples, with the processor and without. */
  Pair javac(String example) throws Exception {
    Path source = Path.of("src", "main", "java", "demo", example + ".java");
    Path classes = Network.WORK.resolve("javac");
    return bestOf(
        quick ? 1 : 5,
        () ->
            new Pair(
                Processes.javac(source, classes),
                Processes.javac(source, classes, "-proc:none"),
                "ms"));
  }

  /** Javac on a chain of ten times {@code blocks} residual blocks, and on one of {@code blocks}. */
  Pair javacGrowth(int blocks) throws Exception {
    return new Pair(javacChain(10 * blocks), javacChain(blocks), "ms");
  }

  private static double javacChain(int blocks) throws Exception {
    Path classes = Files.createDirectories(Network.WORK.resolve("javac"));
    String source =
        """
        package net;
        import dev.pretile.annotations.*;
        import dev.pretile.annotations.ops.*;
        import dev.pretile.runtime.Tensor;
        @Model class Chain {
          @Input("4, 8") Tensor x;
          @Apply @Repeat(%d) @Output Link links;
          @Block static class Link {
            @Input Tensor x;
            @LayerNorm Tensor normal;
            @Linear(units = 8) Tensor mixed;
            @Relu Tensor active;
            @Add(in = {"x", "active"}) @Output Tensor y;
          }
        }
        """
            .formatted(blocks);
    return Processes.javac(Files.writeString(classes.resolve("Chain.java"), source), classes);
  }

  private static Pair bestOf(int tries, Callable<Pair> attempt) throws Exception {
    Pair best = attempt.call();
    for (int i = 1; i < tries; i++) {
      best = best.best(attempt.call());
    }
    return best;
  }
}
