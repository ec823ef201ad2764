package dev.pretile.processor.internal.op;

import dev.pretile.processor.internal.ir.Value;
import java.util.List;
import java.util.function.Function;

/**
 * The meaning of an op from one opset version on, until a later definition takes over.
 *
 * @param attributes the names of all that it takes; any other is refused
 */
public record Op(
    String domain,
    String type,
    int since,
    int minInputs,
    int maxInputs,
    List<String> attributes,
    Function<OpCall, List<Value>> expansion) {

  /** The domain of ONNX's own ops. */
  public static final String ONNX = "";

  /** The domain of ops that only annotations use. */
  public static final String PRETILE = "dev.pretile";

  /** How many inputs it takes, in words. */
  String inputCount() {
    if (minInputs == maxInputs) {
      return String.valueOf(minInputs);
    }
    return maxInputs == Integer.MAX_VALUE
        ? "at least " + minInputs
        : minInputs + " to " + maxInputs;
  }

  /** Starts a definition in ONNX's domain, with one input and no attributes unless told. */
  public static Builder define(String type, int since) {
    return new Builder(type, since);
  }

  /** A definition in the making. */
  public static final class Builder {
    private final String type;
    private final int since;
    private String domain = ONNX;
    private int minInputs = 1;
    private int maxInputs = 1;
    private List<String> attributes = List.of();

    private Builder(String type, int since) {
      this.type = type;
      this.since = since;
    }

    public Builder domain(String name) {
      domain = name;
      return this;
    }

    public Builder inputs(int count) {
      return inputs(count, count);
    }

    public Builder inputs(int min, int max) {
      minInputs = min;
      maxInputs = max;
      return this;
    }

    public Builder attributes(String... names) {
      attributes = List.of(names);
      return this;
    }

    /** Ends the definition of an op with one result. */
    public Op as(Function<OpCall, Value> expansion) {
      return asMany(call -> List.of(expansion.apply(call)));
    }

    /** Ends the definition of an op that gives at least as many results as its call asks for. */
    public Op asMany(Function<OpCall, List<Value>> expansion) {
      return new Op(domain, type, since, minInputs, maxInputs, attributes, expansion);
    }
  }
}
