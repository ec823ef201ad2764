package dev.pretile.processor.internal.primitive;

import dev.pretile.processor.internal.ir.Node;
import dev.pretile.processor.internal.ir.Value;
import dev.pretile.runtime.internal.kernel.Combine;
import java.util.Collections;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** One node's step of the backward pass: what its gradient rule reads, and what it gives. */
public final class Backward {
  private final Emitter g;
  private final Node node;
  private final Value dy;
  private final Predicate<Value> wanted;
  private final SortedMap<Integer, Value> given = new TreeMap<>();

  /**
   * Starts a step.
   *
   * @param dy the gradient of the node's result
   * @param wanted which values need a gradient
   */
  public Backward(Emitter g, Node node, Value dy, Predicate<Value> wanted) {
    this.g = g;
    this.node = node;
    this.dy = dy;
    this.wanted = wanted;
  }

  public Emitter g() {
    return g;
  }

  public List<Value> inputs() {
    return node.inputs();
  }

  public Value input(int index) {
    return node.input(index);
  }

  /** The result of the forward node. */
  public Value y() {
    return node.output();
  }

  /** The gradient of that result. */
  public Value dy() {
    return dy;
  }

  /** Whether the node has this input, and it needs a gradient. */
  public boolean wants(int input) {
    return input < inputs().size() && wanted.test(input(input));
  }

  /** Builds an input's gradient if it is wanted, undoing any broadcast and widening. */
  public void give(int input, Supplier<Value> gradient) {
    if (wants(input)) {
      Value x = input(input);
      given.put(input, g.cast(g.sumTo(gradient.get(), x.shape()), x.dtype()));
    }
  }

  /** The gradients given so far, by the index of their input. */
  public SortedMap<Integer, Value> given() {
    return Collections.unmodifiableSortedMap(given);
  }

  /** Zeros shaped like a value, which take no room between calls. */
  Value zerosLike(Value x) {
    return g.broadcast(g.scalar(x.dtype(), 0), x.shape());
  }

  /** Gives a bias the sum of the result's gradient over all axes but one. */
  void giveBias(int input, int channelAxis) {
    int kept = Rules.axis(channelAxis, dy.rank());
    give(
        input,
        () ->
            g.reduce(
                Combine.SUM,
                dy,
                false,
                IntStream.range(0, dy.rank()).filter(axis -> axis != kept).toArray()));
  }
}
