package dev.pretile.processor.internal;

import dev.pretile.processor.internal.allocate.Allocation;
import dev.pretile.processor.internal.allocate.Allocator;
import dev.pretile.processor.internal.diagnostic.Code;
import dev.pretile.processor.internal.diagnostic.CompileException;
import dev.pretile.processor.internal.diagnostic.Finding;
import dev.pretile.processor.internal.differentiate.Differentiator;
import dev.pretile.processor.internal.differentiate.Freezing;
import dev.pretile.processor.internal.elaborate.Elaborated;
import dev.pretile.processor.internal.elaborate.Elaborator;
import dev.pretile.processor.internal.files.ModelFiles;
import dev.pretile.processor.internal.ir.Graph;
import dev.pretile.processor.internal.ir.Node;
import dev.pretile.processor.internal.lower.Lowering;
import dev.pretile.processor.internal.lower.Planned;
import dev.pretile.processor.internal.lower.StateTable;
import dev.pretile.processor.internal.onnx.Exporter;
import dev.pretile.processor.internal.place.Copies;
import dev.pretile.processor.internal.place.Pipeline;
import dev.pretile.processor.internal.place.Placer;
import dev.pretile.processor.internal.place.RemoteBuffers;
import dev.pretile.processor.internal.plan.Estimates;
import dev.pretile.processor.internal.plan.Group;
import dev.pretile.processor.internal.plan.Plan;
import dev.pretile.processor.internal.plan.Planner;
import dev.pretile.processor.internal.report.Reported;
import dev.pretile.processor.internal.rewrite.NeededInputs;
import dev.pretile.processor.internal.rewrite.Rewrites;
import dev.pretile.processor.internal.schedule.Schedule;
import dev.pretile.processor.internal.schedule.Scheduler;
import dev.pretile.processor.internal.spec.ModelSpec;
import dev.pretile.runtime.internal.program.Bundle;
import dev.pretile.runtime.internal.program.BundleChecker;
import dev.pretile.runtime.internal.program.Mode;
import dev.pretile.runtime.internal.program.Program;
import dev.pretile.runtime.internal.time.Simulation;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** The whole compiler: the passes, in order. */
public final class Compiler {

  private final PassLog log;
  private final Planner planner;
  private final StateTable state = new StateTable();

  private Compiler(PassLog log, Consumer<Finding> notes) {
    this.log = log;
    planner = new Planner(notes);
  }

  /**
   * Compiles what the user wrote.
   *
   * @throws CompileException with the user's mistakes
   */
  public static Compilation compile(
      ModelSpec spec, ModelFiles files, Map<String, String> options, Consumer<Finding> notes) {
    PassLog log = new PassLog(spec.origin(), options, notes);
    return new Compiler(log, notes)
        .model(log.step("read", () -> new Elaborator(spec, files).elaborate()));
  }

  /** Compiles graphs that are already built. */
  public static Compilation compile(Elaborated model, Consumer<Finding> notes) {
    return new Compiler(
            new PassLog(model.graphs().get(0).settings().origin(), Map.of(), notes), notes)
        .model(model);
  }

  private Compilation model(Elaborated model) {
    List<Graph> graphs =
        NeededInputs.keep(
            model.graphs().stream().map(Freezing::freeze).map(RemoteBuffers::connect).toList());
    List<Reported> programs =
        graphs.stream().map(graph -> program(log.checked("read", graph))).toList();
    Bundle bundle =
        new Bundle(
            model.graphs().get(0).settings().model(),
            state.tensors(),
            programs.stream().map(program -> program.timeline().program()).toList(),
            model.inputNames(),
            model.ignored(),
            model.fresh(),
            log.step("export", () -> Exporter.export(graphs)));
    BundleChecker.check(bundle);
    log.finish();
    return new Compilation(bundle, state, programs);
  }

  private Reported program(Graph read) {
    Planned planned = placeAndPlan(log.pass("simplify", Placer.check(read), Rewrites::simplify));
    Program program = log.step("lower", () -> Lowering.lower(planned, state));
    return new Reported(planned, log.step("simulate", () -> Simulation.run(program)));
  }

  private Planned placeAndPlan(Graph simple) {
    try {
      return plan(transform(simple, Placer.Goal.SPEED));
    } catch (CompileException e) {
      if (!e.has(Code.OUT_OF_MEMORY) || !Placer.chooses(simple)) {
        throw e;
      }
      return plan(transform(simple, Placer.Goal.MEMORY));
    }
  }

  private Graph transform(Graph simple, Placer.Goal goal) {
    Graph graph =
        log.pass(
            "place",
            simple,
            forward -> Placer.place(forward, new Estimates(forward.settings().device()), goal));
    if (graph.mode() == Mode.TRAIN) {
      graph = log.pass("differentiate", graph, Differentiator::differentiate);
    }
    graph = log.pass("fuse", graph, Rewrites::fuse);
    graph = log.pass("pipeline", graph, Pipeline::connect);
    return log.pass("copy", graph, Copies::insert);
  }

  private Planned plan(Graph graph) {
    Plan first = log.step("plan", () -> planner.plan(graph));
    List<List<Node>> parallel =
        first.groups().stream().filter(Group::isParallel).map(Group::nodes).toList();
    Schedule schedule = log.step("schedule", () -> Scheduler.schedule(graph, parallel));
    Graph ordered = log.checked("schedule", schedule.graph());
    long capacity = (long) first.machine().tiles() * first.machine().tileBytes();
    Allocation allocation = log.step("allocate", () -> Allocator.allocate(ordered, capacity));
    Planner.Fitted fitted =
        log.step("plan", () -> planner.fit(ordered, first, allocation.residences(ordered)));
    fitted.memory().check();
    return new Planned(fitted.plan(), schedule, allocation, fitted.memory());
  }
}
