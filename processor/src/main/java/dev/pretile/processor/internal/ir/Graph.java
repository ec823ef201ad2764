package dev.pretile.processor.internal.ir;

import dev.pretile.runtime.internal.program.Mode;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;

/**
 * One program of a model, for one micro-batch on one replica.
 *
 * @param derivations the nodes that compute the {@link Role#DERIVED} values, outside any call
 * @param nodes in an order that can run; after scheduling, the order that does
 */
public record Graph(
    Target target,
    List<Port> inputs,
    List<Port> outputs,
    List<Stored> stored,
    List<Node> derivations,
    List<Node> nodes,
    List<Update> updates) {

  public Graph {
    inputs = List.copyOf(inputs);
    outputs = List.copyOf(outputs);
    stored = List.copyOf(stored);
    derivations = List.copyOf(derivations);
    nodes = List.copyOf(nodes);
    updates = List.copyOf(updates);
  }

  public Settings settings() {
    return target.settings();
  }

  public Mode mode() {
    return target.mode();
  }

  public Graph withTarget(Target other) {
    return new Graph(other, inputs, outputs, stored, derivations, nodes, updates);
  }

  public Graph withInputs(List<Port> other) {
    return new Graph(target, other, outputs, stored, derivations, nodes, updates);
  }

  public Graph withOutputs(List<Port> other) {
    return new Graph(target, inputs, other, stored, derivations, nodes, updates);
  }

  public Graph withStored(List<Stored> other) {
    return new Graph(target, inputs, outputs, other, derivations, nodes, updates);
  }

  public Graph withDerivations(List<Node> other) {
    return new Graph(target, inputs, outputs, stored, other, nodes, updates);
  }

  public Graph withNodes(List<Node> other) {
    return new Graph(target, inputs, outputs, stored, derivations, other, updates);
  }

  public Graph withUpdates(List<Update> other) {
    return new Graph(target, inputs, outputs, stored, derivations, nodes, other);
  }

  /** This graph with each value, wherever it is defined or used, replaced by its image. */
  public Graph renaming(UnaryOperator<Value> image) {
    UnaryOperator<Port> port = p -> new Port(p.name(), image.apply(p.value()), p.origin());
    UnaryOperator<Node> node =
        n -> n.withInputs(map(n.inputs(), image)).withOutputs(map(n.outputs(), image));
    return new Graph(
        target,
        map(inputs, port),
        map(outputs, port),
        map(
            stored,
            s ->
                new Stored(
                    image.apply(s.value()),
                    s.key(),
                    s.data(),
                    s.trainable(),
                    s.aliases(),
                    s.origin())),
        map(derivations, node),
        map(nodes, node),
        map(updates, u -> new Update(image.apply(u.stored()), image.apply(u.next()))));
  }

  static <T> List<T> map(List<T> items, UnaryOperator<T> change) {
    List<T> changed = new ArrayList<>(items.size());
    for (T item : items) {
      changed.add(change.apply(item));
    }
    return changed;
  }
}
