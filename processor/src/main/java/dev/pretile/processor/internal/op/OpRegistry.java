package dev.pretile.processor.internal.op;

import dev.pretile.processor.internal.diagnostic.Code;
import dev.pretile.processor.internal.diagnostic.Rejection;
import dev.pretile.processor.internal.diagnostic.Spelling;
import dev.pretile.processor.internal.ir.Value;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;

/** Every op that the compiler knows, by domain, type and opset version. */
public final class OpRegistry {
  /** The version whose meanings op annotations have, for good. */
  public static final int ANNOTATION_OPSET = 27;

  private OpRegistry() {}

  public static List<Op> all() {
    List<Op> all = new ArrayList<>();
    for (int family = 0; !Families.get(family).isEmpty(); family++) {
      all.addAll(Families.get(family));
    }
    return all;
  }

  public static Set<String> types() {
    return all().stream().map(Op::type).collect(Collectors.toCollection(TreeSet::new));
  }

  /** The newest definition that is not newer than the opset. */
  public static Optional<Op> find(String domain, String type, int opset) {
    int end = domain.equals(Op.PRETILE) ? Families.WITH_OWN_OPS : Integer.MAX_VALUE;
    Op newest = null;
    for (int family = 0;
        newest == null && family < end && !Families.get(family).isEmpty();
        family++) {
      for (Op op : Families.get(family)) {
        if (op.type().equals(type)
            && op.domain().equals(domain)
            && op.since() <= opset
            && (newest == null || op.since() > newest.since())) {
          newest = op;
        }
      }
    }
    return Optional.ofNullable(newest);
  }

  /** The op of this type in ONNX's own domain if there is one, else in any other. */
  public static Optional<Op> findInAnyDomain(String type, int opset) {
    return find(Op.ONNX, type, opset)
        .or(
            () ->
                all().stream()
                    .filter(op -> op.type().equals(type))
                    .flatMap(op -> find(op.domain(), type, opset).stream())
                    .findFirst());
  }

  /**
   * Expands an op within the builder's current op. An input that it passes through is copied, so
   * that the op has a node to bear its name.
   *
   * @throws Rejection if the call does not suit the op
   */
  public static List<Value> expand(Op op, OpCall call) {
    checkSignature(op, call);
    List<Value> results = op.expansion().apply(call);
    if (results.size() < call.outputs()) {
      throw new Rejection(
          Code.UNSUPPORTED,
          op.type()
              + " gives "
              + results.size()
              + " results here, but "
              + call.outputs()
              + " are wanted.");
    }
    Set<Value> inputs = new HashSet<>(call.inputs());
    return results.subList(0, call.outputs()).stream()
        .map(result -> inputs.contains(result) ? call.g().copy(result) : result)
        .toList();
  }

  private static void checkSignature(Op op, OpCall call) {
    int count = call.inputs().size();
    while (count > 0 && !call.hasInput(count - 1)) {
      count--;
    }
    if (count < op.minInputs() || count > op.maxInputs()) {
      throw new Rejection(
          Code.WRONG_INPUT_COUNT,
          op.type() + " takes " + op.inputCount() + " input(s), but has " + count + ".",
          "Give it that many, in order; an annotation lists them in 'in'.");
    }
    for (String name : new TreeSet<>(call.attributes().keySet())) {
      if (!op.attributes().contains(name)) {
        throw new Rejection(
            Code.BAD_ATTRIBUTE,
            op.type() + " has no attribute '" + name + "' at opset " + call.opset() + ".",
            Spelling.suggest(
                name,
                op.attributes(),
                op.attributes().isEmpty()
                    ? "It takes none."
                    : "It takes " + String.join(", ", op.attributes()) + "."));
      }
    }
  }
}
