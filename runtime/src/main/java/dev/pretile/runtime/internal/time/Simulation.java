package dev.pretile.runtime.internal.time;

import dev.pretile.runtime.internal.program.CallOrder;
import dev.pretile.runtime.internal.program.Cost;
import dev.pretile.runtime.internal.program.HostPort;
import dev.pretile.runtime.internal.program.Link;
import dev.pretile.runtime.internal.program.Program;
import dev.pretile.runtime.internal.program.Step;
import java.util.BitSet;
import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;

/** Plays a call's steps against one clock for each IPU. */
public final class Simulation {
  /** At the end of a pipeline's tick, copies and transfers with the host all happen at once. */
  private static final Set<Link> END_OF_TICK = EnumSet.of(Link.IPU, Link.HOST);

  private final Program program;
  private final boolean pipelined;
  private final boolean withHost;
  private final Clocks clocks;
  private final TransferRound round;

  /** The regions that the round's transfers are still writing. */
  private final BitSet arriving = new BitSet();

  private Simulation(Program program, boolean withHost) {
    this.program = program;
    this.withHost = withHost;
    pipelined = program.stages() > 1;
    clocks = new Clocks(program.machine().ipus());
    round = new TransferRound(program.machine());
  }

  public static Timeline run(Program program) {
    Clocks whole = new Simulation(program, true).play();
    long withoutHost = Collections.max(new Simulation(program, false).play().ends());
    return new Timeline(
        program,
        whole.spans(),
        whole.ends(),
        Math.max(0, Collections.max(whole.ends()) - withoutHost));
  }

  private Clocks play() {
    for (CallOrder.Segment segment : CallOrder.of(program)) {
      for (int item : segment.items()) {
        switch (segment.kind()) {
          case INPUTS -> port(program.inputs().get(item), segment.microBatch(), false);
          case STEPS -> step(program.steps().get(item), segment.microBatch());
          case OUTPUTS -> port(program.outputs().get(item), segment.microBatch(), true);
        }
      }
    }
    finishRound();
    return clocks;
  }

  /**
   * The host has all a call's inputs at the start and wants its outputs at the end, so a stream's
   * latency is paid once.
   */
  private void port(HostPort port, int microBatch, boolean outward) {
    if (!withHost) {
      return;
    }
    Cost cost = port.cost();
    long latency = microBatch == (outward ? program.microBatches() - 1 : 0) ? cost.latency() : 0;
    List<Integer> ipu = List.of(program.region(port.operand()).ipu());
    // Without this, a model with no steps would return its outputs before its inputs arrive.
    if (outward && arriving.get(port.operand().region())) {
      finishRound();
    }
    join(
        new TransferRound.Transfer(
            new Clocks.Label(port.name(), microBatch),
            outward ? ipu : List.of(),
            outward ? List.of() : ipu,
            new Cost(
                cost.sync(),
                cost.exchange(),
                cost.compute(),
                cost.link(),
                latency,
                cost.transfer())));
    arriving.set(port.operand().region(), !outward);
  }

  private void step(Step step, int microBatch) {
    Cost cost = step.cost();
    Clocks.Label label = new Clocks.Label(step.name(), microBatch);
    if (cost.link() == Link.NONE
        || step.inputs().stream().anyMatch(input -> arriving.get(input.region()))) {
      finishRound();
    }
    if (cost.link() == Link.NONE) {
      clocks.spend(step.ipu(), Span.Activity.SYNC, label, cost.sync());
      clocks.spend(step.ipu(), Span.Activity.EXCHANGE, label, cost.exchange());
      clocks.spend(step.ipu(), Span.Activity.COMPUTE, label, cost.compute());
      return;
    }
    List<Integer> senders =
        cost.link() == Link.IPU
            ? step.inputs().stream().map(input -> program.region(input).ipu()).distinct().toList()
            : List.of();
    join(new TransferRound.Transfer(label, senders, List.of(step.ipu()), cost));
    step.outputs().forEach(output -> arriving.set(output.region()));
  }

  private void join(TransferRound.Transfer transfer) {
    Link link = transfer.cost().link();
    if (!round.usesOnly(pipelined && END_OF_TICK.contains(link) ? END_OF_TICK : EnumSet.of(link))) {
      finishRound();
    }
    round.add(transfer);
  }

  private void finishRound() {
    round.finish(clocks);
    arriving.clear();
  }
}
