package dev.pretile.processor.internal.plan;

import dev.pretile.processor.internal.ir.Graph;
import dev.pretile.processor.internal.ir.Node;
import dev.pretile.processor.internal.ir.Role;
import dev.pretile.processor.internal.ir.Update;
import dev.pretile.processor.internal.ir.Value;
import dev.pretile.runtime.internal.program.Section;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;

/** When each tensor of a scheduled graph takes room on its tiles. Views take none of their own. */
final class Lifetimes {
  /** A tensor is on its tiles during these steps, both included. */
  record Span(Value value, int first, int last) {}

  private final Graph graph;
  private final Plan plan;
  private final Map<Value, Value> owners = new HashMap<>();
  private final Map<Value, Span> spans = new LinkedHashMap<>();
  private final Set<Value> replacements = new HashSet<>();

  private Lifetimes(Graph graph, Plan plan) {
    this.graph = graph;
    this.plan = plan;
  }

  static List<Span> of(Graph graph, Plan plan) {
    return new Lifetimes(graph, plan).find();
  }

  private List<Span> find() {
    List<Node> nodes = graph.nodes();
    for (Update update : graph.updates()) {
      owners.put(update.next(), update.stored());
      replacements.add(update.next());
    }
    for (int step = 0; step < nodes.size(); step++) {
      visit(nodes.get(step), step);
    }
    graph.inputs().forEach(port -> touch(port.value(), 0));
    graph.outputs().forEach(port -> touch(port.value(), nodes.size()));
    if (graph.target().microBatches() > 1) {
      extendOverLoop();
    }
    for (int step = 0; graph.settings().optimize() && step < nodes.size(); step++) {
      overwriteDyingInput(nodes.get(step), step);
    }
    return spans.values().stream()
        .filter(span -> span.first() <= span.last() && !graph.isOffChip(span.value()))
        .toList();
  }

  private void visit(Node node, int step) {
    node.inputs().forEach(input -> touch(input, step));
    if (isView(node)) {
      owners.put(node.output(), owner(node.input(0)));
    }
    node.outputs().forEach(output -> touch(output, step));
  }

  private boolean isView(Node node) {
    return graph.settings().optimize()
        && node.primitive().viewStart(node.inputTypes()).isPresent()
        && !replacements.contains(node.output())
        && graph.isOffChip(node.input(0)) == graph.isOffChip(node.output());
  }

  /** Inputs and stored tensors stay for the whole call. */
  private void touch(Value value, int step) {
    Value owner = owner(value);
    boolean stays = owner.role() == Role.INPUT || owner.role().isStored();
    cover(owner, stays ? 0 : step, stays ? graph.nodes().size() : step);
  }

  private void cover(Value owner, int first, int last) {
    spans.merge(
        owner,
        new Span(owner, first, last),
        (a, b) -> new Span(owner, Math.min(a.first(), b.first()), Math.max(a.last(), b.last())));
  }

  /** What enters or leaves the loop over micro-batches must outlast every pass through it. */
  private void extendOverLoop() {
    int[] loop =
        IntStream.range(0, graph.nodes().size())
            .filter(step -> graph.nodes().get(step).directives().section() == Section.LOOP)
            .toArray();
    if (loop.length == 0) {
      return;
    }
    int start = loop[0];
    int end = loop[loop.length - 1];
    for (Span span : List.copyOf(spans.values())) {
      boolean meetsLoop = span.first() <= end && span.last() >= start;
      boolean readAfter = span.last() > end && span.last() < graph.nodes().size();
      if (meetsLoop
          && (span.first() < start || readAfter || span.value().role() == Role.ACCUMULATOR)) {
        cover(span.value(), start, end);
      }
    }
  }

  /** An output that takes an input's place needs no room until that input's has been given up. */
  private void overwriteDyingInput(Node node, int step) {
    for (int i = 0; i < node.inputs().size(); i++) {
      if (node.primitive().mayOverwrite(i)
          && mayReplace(owner(node.input(i)), node.output(), step)) {
        spans.computeIfPresent(
            node.output(),
            (output, span) ->
                span.first() == step ? new Span(output, step + 1, span.last()) : span);
        return;
      }
    }
  }

  private boolean mayReplace(Value input, Value output, int step) {
    Span span = spans.get(input);
    return span != null
        && span.last() == step
        && input.dtype() == output.dtype()
        && plan.mapping(input).equals(plan.mapping(output));
  }

  private Value owner(Value value) {
    return owners.getOrDefault(value, value);
  }
}
