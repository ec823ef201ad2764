package dev.pretile.runtime.internal.time;

import dev.pretile.runtime.internal.program.CallOrder;
import dev.pretile.runtime.internal.program.Cost;
import dev.pretile.runtime.internal.program.HostPort;
import dev.pretile.runtime.internal.program.Link;
import dev.pretile.runtime.internal.program.Program;
import dev.pretile.runtime.internal.program.Step;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.IntStream;

/**
 * Plays a call's steps against one clock for each IPU.
 *
 * <p>A transfer holds every IPU of its barrier from the time that the last of them arrives until it
 * ends. Copies between IPUs, and collectives, use a barrier over all IPUs; for transfers with the
 * host and with streaming memory the sync pattern says who takes part.
 */
public final class Simulation {
  /** A transfer that waits for its barrier. */
  private record Transfer(String name, int microBatch, List<Integer> ipus, Cost cost) {}

  private final Program program;
  private final boolean withHost;
  private final long[] clocks;
  private final List<Span> spans = new ArrayList<>();

  /**
   * Neighbouring transfers over one kind of link, which share a barrier and overlap where their
   * IPUs differ.
   */
  private final List<Transfer> pending = new ArrayList<>();

  private final BitSet pendingWrites = new BitSet();

  private Simulation(Program program, boolean withHost) {
    this.program = program;
    this.withHost = withHost;
    clocks = new long[program.machine().ipus()];
  }

  public static Timeline run(Program program) {
    Simulation whole = new Simulation(program, true);
    List<Long> ends = whole.play();
    long withoutHost = Collections.max(new Simulation(program, false).play());
    return new Timeline(program, whole.spans, ends, Collections.max(ends) - withoutHost);
  }

  private List<Long> play() {
    for (CallOrder.Segment segment : CallOrder.of(program)) {
      for (int item : segment.items()) {
        switch (segment.kind()) {
          case INPUTS -> port(program.inputs().get(item), segment.microBatch());
          case STEPS -> step(program.steps().get(item), segment.microBatch());
          case OUTPUTS -> port(program.outputs().get(item), segment.microBatch());
        }
      }
    }
    finishTransfers();
    return Arrays.stream(clocks).boxed().toList();
  }

  private void port(HostPort port, int microBatch) {
    if (withHost) {
      enqueue(
          new Transfer(
              port.name(), microBatch, List.of(program.region(port.operand()).ipu()), port.cost()));
    }
  }

  private void step(Step step, int microBatch) {
    Cost cost = step.cost();
    if (cost.link() == Link.NONE
        || step.inputs().stream().anyMatch(input -> pendingWrites.get(input.region()))) {
      finishTransfers();
    }
    if (cost.link() == Link.NONE) {
      spend(step.ipu(), Span.Activity.SYNC, step.name(), microBatch, cost.sync());
      work(step.ipu(), step.name(), microBatch, cost);
      return;
    }
    Set<Integer> ipus = new LinkedHashSet<>(List.of(step.ipu()));
    if (cost.link() == Link.IPU) {
      step.inputs().forEach(input -> ipus.add(program.region(input).ipu()));
    }
    enqueue(new Transfer(step.name(), microBatch, List.copyOf(ipus), cost));
    step.outputs().forEach(output -> pendingWrites.set(output.region()));
  }

  private void work(int ipu, String name, int microBatch, Cost cost) {
    spend(ipu, Span.Activity.EXCHANGE, name, microBatch, cost.exchange());
    spend(ipu, Span.Activity.COMPUTE, name, microBatch, cost.compute());
  }

  private void enqueue(Transfer transfer) {
    if (!pending.isEmpty() && pending.get(0).cost().link() != transfer.cost().link()) {
      finishTransfers();
    }
    pending.add(transfer);
  }

  private void finishTransfers() {
    if (pending.isEmpty()) {
      return;
    }
    Link link = pending.get(0).cost().link();
    Map<Integer, List<Transfer>> byBarrier = new TreeMap<>();
    for (Transfer transfer : pending) {
      byBarrier
          .computeIfAbsent(barrier(link, transfer.ipus().get(0)), unused -> new ArrayList<>())
          .add(transfer);
    }
    byBarrier.forEach(
        (barrier, transfers) ->
            pass(
                link,
                IntStream.range(0, clocks.length)
                    .filter(ipu -> barrier(link, ipu) == barrier)
                    .toArray(),
                transfers));
    pending.clear();
    pendingWrites.clear();
  }

  /** Equal for the IPUs that meet for a transfer over this link. */
  private int barrier(Link link, int ipu) {
    if (link == Link.IPU || link == Link.REPLICA) {
      return 0;
    }
    return switch (program.machine().sync()) {
      case FULL -> 0;
      case SINGLE_PIPELINE -> ipu;
      case REPLICA_AND_LADDER -> ipu % 2;
    };
  }

  private void pass(Link link, int[] members, List<Transfer> transfers) {
    Transfer first = transfers.get(0);
    meet(members, first);
    // The barrier and the link's latency are paid once, however many transfers share them.
    long setUp = transfers.stream().mapToLong(transfer -> transfer.cost().sync()).max().orElse(0);
    for (int ipu : members) {
      spend(ipu, Span.Activity.SYNC, first.name(), first.microBatch(), setUp);
    }
    Span.Activity activity =
        link == Link.HOST
            ? Span.Activity.HOST
            : link == Link.REMOTE ? Span.Activity.REMOTE : Span.Activity.LINK;
    for (Transfer transfer : transfers) {
      for (int ipu : transfer.ipus()) {
        spend(ipu, activity, transfer.name(), transfer.microBatch(), transfer.cost().transfer());
      }
      work(transfer.ipus().get(0), transfer.name(), transfer.microBatch(), transfer.cost());
    }
    meet(members, first);
  }

  private void meet(int[] members, Transfer transfer) {
    long time = Arrays.stream(members).mapToLong(ipu -> clocks[ipu]).max().orElse(0);
    for (int ipu : members) {
      spend(ipu, Span.Activity.WAIT, transfer.name(), transfer.microBatch(), time - clocks[ipu]);
    }
  }

  private void spend(int ipu, Span.Activity activity, String name, int microBatch, long cycles) {
    if (cycles > 0 && withHost) {
      spans.add(new Span(ipu, activity, name, microBatch, clocks[ipu], cycles));
    }
    clocks[ipu] += cycles;
  }
}
