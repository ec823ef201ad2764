package dev.pretile.processor.internal;

import dev.pretile.processor.internal.diagnostic.Code;
import dev.pretile.processor.internal.diagnostic.CompileException;
import dev.pretile.processor.internal.diagnostic.Finding;
import dev.pretile.processor.internal.ir.Graph;
import dev.pretile.processor.internal.ir.TrainSettings;
import dev.pretile.processor.internal.ir.Value;
import dev.pretile.processor.internal.locate.Offloads;
import dev.pretile.processor.internal.locate.Remedy;
import dev.pretile.processor.internal.lower.Lowering;
import dev.pretile.processor.internal.lower.Planned;
import dev.pretile.processor.internal.lower.StateTable;
import dev.pretile.processor.internal.place.Placer;
import dev.pretile.runtime.internal.program.Mode;
import dev.pretile.runtime.internal.program.Program;
import dev.pretile.runtime.internal.program.Section;
import dev.pretile.runtime.internal.time.Simulation;
import dev.pretile.runtime.internal.time.Timeline;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Consumer;

/** Finds a way to make a program fit, and words what it found. */
final class Fitting {
  /** From the most that stays on the chip, which is the fastest, to the least. */
  private static final List<Double> KEPT_SHARES =
      List.of(Double.POSITIVE_INFINITY, 0.85, 0.7, 0.55, 0.4, 0.25, 0.1);

  /** All the passes after simplification, which throw if the result does not fit. */
  interface Passes {
    Planned run(Graph graph, Placer.Goal goal, Remedy remedy);
  }

  private record Fit(Planned planned, Remedy remedy, Timeline timeline) {}

  private final Passes passes;

  Fitting(Passes passes) {
    this.passes = passes;
  }

  /**
   * Plans a graph as its annotations say or, where they allow that and it is needed, with remedies.
   *
   * @throws CompileException if it does not fit
   */
  Planned plan(Graph graph, Consumer<Finding> notes) {
    try {
      return passes.run(graph, Placer.Goal.SPEED, Remedy.NONE);
    } catch (CompileException tooLarge) {
      if (!tooLarge.has(Code.OUT_OF_MEMORY)) {
        throw tooLarge;
      }
      Optional<Fit> fit = Placer.chooses(graph) ? attempt(graph, Remedy.NONE) : Optional.empty();
      if (fit.isEmpty() && graph.settings().device().autoFit()) {
        fit = cheapest(graph);
        fit.ifPresent(found -> notes.accept(describe(found)));
      }
      return fit.orElseThrow(() -> tooLarge).planned();
    }
  }

  private Optional<Fit> cheapest(Graph graph) {
    TrainSettings train = graph.mode() == Mode.TRAIN ? graph.settings().train() : null;
    List<Fit> fits = new ArrayList<>();
    for (boolean recompute : choices(train != null && !train.recompute())) {
      for (boolean shard : choices(train != null && graph.settings().device().replicas() > 1)) {
        // If it does not fit with everything off the chip, it will not with less.
        attempt(graph, new Remedy(recompute, shard, 0))
            .ifPresent(
                barest -> {
                  KEPT_SHARES.stream()
                      .map(share -> new Remedy(recompute, shard, share))
                      .filter(remedy -> !remedy.equals(Remedy.NONE))
                      .map(remedy -> attempt(graph, remedy))
                      .filter(Optional::isPresent)
                      .findFirst()
                      .flatMap(first -> first)
                      .ifPresent(fits::add);
                  fits.add(barest);
                });
      }
    }
    return fits.stream().min(Comparator.comparingLong(fit -> fit.timeline().cycles()));
  }

  private static List<Boolean> choices(boolean possible) {
    return possible ? List.of(false, true) : List.of(false);
  }

  private Optional<Fit> attempt(Graph graph, Remedy remedy) {
    try {
      Planned planned = passes.run(graph, Placer.Goal.MEMORY, remedy);
      return Optional.of(
          new Fit(planned, remedy, Simulation.run(Lowering.lower(planned, new StateTable()))));
    } catch (CompileException e) {
      if (!e.has(Code.OUT_OF_MEMORY)) {
        throw e;
      }
      return Optional.empty();
    }
  }

  private static Finding describe(Fit fit) {
    Graph graph = fit.planned().graph();
    List<Value> chosen =
        graph.values().filter(value -> graph.located(value).rule().equals(Offloads.RULE)).toList();
    List<Value> offChip = chosen.stream().filter(graph::isOffChip).toList();
    long sharded =
        chosen.stream()
            .filter(
                value ->
                    graph.located(value).location().sharded()
                        && graph.stored().stream()
                            .anyMatch(s -> s.isSlice() && s.value().equals(value)))
            .count();
    long split = graph.nodes().stream().filter(node -> node.name().endsWith("/part0")).count();
    List<String> choices = new ArrayList<>();
    if (fit.remedy().recompute()) {
      choices.add("recomputes activations");
    }
    if (sharded > 0) {
      choices.add("shards " + sharded + " tensors of optimizer state");
    }
    if (!offChip.isEmpty()) {
      choices.add(
          String.format(
              Locale.ROOT,
              "keeps %d tensors (%,d bytes) off the chip",
              offChip.size(),
              offChip.stream().mapToLong(Value::bytes).sum()));
    }
    if (split > 0) {
      choices.add("splits " + split + " ops serially");
    }
    Program program = fit.timeline().program();
    long added =
        program.steps().stream()
            .filter(step -> step.cost().link().reachesStorage())
            .mapToLong(
                step ->
                    step.cost().cycles()
                        * (step.section() == Section.LOOP ? program.microBatches() : 1))
            .sum();
    return Finding.note(
        Code.AUTO_FIT,
        graph.settings().device().origin(),
        String.format(
            Locale.ROOT,
            "To fit, the %s program%s %s. It takes an estimated %,d cycles, with %,d of loads and"
                + " stores.",
            graph.mode().name().toLowerCase(Locale.ROOT),
            graph.target().dims().isEmpty() ? "" : " for " + graph.target().dims(),
            String.join(", ", choices),
            fit.timeline().cycles(),
            added));
  }
}
