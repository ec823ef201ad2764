package dev.pretile.processor.internal.ir;

import dev.pretile.runtime.internal.kernel.Formula;
import dev.pretile.runtime.internal.kernel.KernelCall;
import java.util.StringJoiner;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Writes a graph as text, one node a line. */
public final class Printer {
  private Printer() {}

  public static String print(Graph graph) {
    StringJoiner text = new StringJoiner("\n");
    text.add(graph.mode() + " " + graph.target().dims());
    graph.inputs().forEach(port -> text.add("  INPUT " + port.value()));
    graph.stored().forEach(stored -> text.add("  " + stored.value().role() + " " + stored.value()));
    graph.derivations().forEach(node -> text.add("  DERIVED " + line(node)));
    graph.nodes().forEach(node -> text.add("  " + line(node)));
    graph
        .updates()
        .forEach(
            update ->
                text.add("  UPDATE " + update.stored().name() + " <- " + update.next().name()));
    graph
        .outputs()
        .forEach(port -> text.add("  OUTPUT " + port.name() + " <- " + port.value().name()));
    return text.toString();
  }

  private static String line(Node node) {
    KernelCall call = node.kernelCall();
    String detail =
        Formula.isIn(call.params())
            ? Formula.from(call.params()).instructions().stream()
                .map(Formula.Instruction::fn)
                .filter(fn -> fn.arity() > 0)
                .toList()
                .toString()
            : call.params().toString();
    Directives directives = node.directives();
    return node.outputs().stream().map(Value::toString).collect(Collectors.joining(", "))
        + " = "
        + node.primitive().name()
        + node.inputs().stream().map(Value::name).collect(Collectors.joining(", ", "(", ") "))
        + detail
        + optional(" ipu ", directives.ipu())
        + optional(" stage ", directives.stage())
        + optional(" phase ", directives.phase());
  }

  private static String optional(String label, @Nullable Integer number) {
    return number == null ? "" : label + number;
  }
}
