package dev.pretile.processor.internal.ir;

import dev.pretile.processor.internal.diagnostic.Origin;
import java.util.List;

/**
 * The op on whose behalf nodes are added.
 *
 * @param name the field's path or the ONNX node's name
 * @param op its type, as reports show it
 */
public record Scope(String name, String op, Origin origin, Directives directives) {

  /** For nodes that a pass adds beside an existing one, placed like it but free of its ordering. */
  public static Scope beside(Node node, String suffix, String op) {
    return new Scope(
        node.name() + "/" + suffix,
        op,
        node.origin(),
        node.directives().toBuilder().after(List.of()).multiConv(null).build());
  }
}
