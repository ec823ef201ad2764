package dev.pretile.processor.internal.locate;

import dev.pretile.processor.internal.ir.Directives;
import dev.pretile.processor.internal.ir.Graph;
import dev.pretile.processor.internal.ir.GraphBuilder;
import dev.pretile.processor.internal.ir.Located;
import dev.pretile.processor.internal.ir.Node;
import dev.pretile.processor.internal.ir.Prices;
import dev.pretile.processor.internal.ir.Primitive;
import dev.pretile.processor.internal.ir.Scope;
import dev.pretile.processor.internal.ir.Value;
import dev.pretile.processor.internal.primitive.Concat;
import dev.pretile.processor.internal.primitive.Emitter;
import dev.pretile.processor.internal.primitive.InStorage;
import dev.pretile.runtime.internal.program.Link;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Splits a node whose off-chip tensors would not fit on the chip together into parts that run one
 * after another.
 */
public final class SerialSplits {
  /** A node is split if its off-chip tensors take more than one part in this many of the memory. */
  private static final int LARGEST_WHOLE = 3;

  /** Its parts leave room for their plans' temporary data, and for the next part's load. */
  private static final int LARGEST_PART = 6;

  private final Graph graph;
  private final long ipuBytes;
  private final GraphBuilder builder;
  private final Emitter g;

  private SerialSplits(Graph graph, long ipuBytes) {
    this.graph = graph;
    this.ipuBytes = ipuBytes;
    builder = GraphBuilder.rebuilding(graph);
    g = new Emitter(builder);
  }

  public static Graph apply(Graph graph, Prices prices) {
    if (graph.locations().isEmpty()) {
      return graph;
    }
    SerialSplits splits = new SerialSplits(graph, prices.ipuBytes());
    graph.nodes().forEach(splits::visit);
    return splits.builder.build();
  }

  private void visit(Node node) {
    long away =
        Stream.concat(node.inputs().stream(), node.outputs().stream())
            .distinct()
            .mapToLong(this::awayBytes)
            .sum();
    Optional<Cut> cut =
        away <= ipuBytes / LARGEST_WHOLE || node.directives().multiConv() != null
            ? Optional.empty()
            : Cut.allOf(node).stream()
                .min(
                    Comparator.comparingLong(
                        option ->
                            away
                                - cutBytes(node, option)
                                + cutBytes(node, option) / parts(node, option)));
    if (cut.isPresent() && parts(node, cut.get()) > 1) {
      split(node, cut.get());
    } else {
      builder.keep(node);
    }
  }

  private long awayBytes(Value value) {
    return graph.leavesTiles(value) ? value.bytes() : 0;
  }

  private long cutBytes(Node node, Cut cut) {
    return awayBytes(node.output())
        + IntStream.range(0, node.inputs().size())
            .filter(i -> cut.inputAxes().get(i) != Cut.WHOLE)
            .mapToLong(i -> awayBytes(node.input(i)))
            .sum();
  }

  private int parts(Node node, Cut cut) {
    return (int)
        Math.min(node.output().size(cut.axis()), 1 + cutBytes(node, cut) * LARGEST_PART / ipuBytes);
  }

  private void split(Node node, Cut cut) {
    Value output = node.output();
    int size = output.size(cut.axis());
    int step = (size + parts(node, cut) - 1) / parts(node, cut);
    List<Value> results = new ArrayList<>();
    for (int start = 0; start < size; start += step) {
      results.add(
          part(
              node,
              cut,
              node.name() + "/part" + results.size(),
              start,
              Math.min(step, size - start)));
    }
    Link link = graph.linkTo(output);
    // Off the chip the parts are stored side by side, so joining them moves nothing.
    Primitive join =
        link == Link.NONE ? new Concat(cut.axis()) : new InStorage(new Concat(cut.axis()), link, 0);
    builder.keep(node.withPrimitive(join, results).named(node.name(), join.name()));
  }

  private Value part(Node node, Cut cut, String name, int start, int count) {
    Directives directives = node.directives();
    List<Value> inputs = new ArrayList<>();
    for (int i = 0; i < node.inputs().size(); i++) {
      Value input = node.input(i);
      int axis = cut.inputAxes().get(i);
      inputs.add(
          axis == Cut.WHOLE
              ? input
              : locatedAs(
                  input,
                  builder.op(
                      new Scope(name + "/" + input.name(), "", node.origin(), directives),
                      () -> g.slice(input, axis, start, count))));
    }
    return locatedAs(
        node.output(),
        builder.op(
            new Scope(name, node.op(), node.origin(), directives),
            () -> g.emit(node.primitive(), inputs)));
  }

  private Value locatedAs(Value whole, Value part) {
    if (graph.leavesTiles(whole)) {
      builder.locate(
          part, new Located(graph.located(whole).location(), "part of '" + whole.name() + "'"));
    }
    return part;
  }
}
