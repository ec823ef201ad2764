package dev.pretile.processor.internal.onnx;

import com.google.protobuf.ByteString;
import dev.pretile.annotations.DType;
import dev.pretile.processor.internal.ir.Names;
import dev.pretile.processor.internal.onnx.proto.AttributeProto;
import dev.pretile.processor.internal.onnx.proto.GraphProto;
import dev.pretile.processor.internal.onnx.proto.NodeProto;
import dev.pretile.processor.internal.onnx.proto.TensorProto;
import dev.pretile.processor.internal.op.ElementTypes;
import dev.pretile.runtime.internal.memory.Buffer;
import dev.pretile.runtime.internal.memory.RawData;
import dev.pretile.runtime.internal.memory.Shape;
import dev.pretile.runtime.internal.memory.TensorType;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** Collects the nodes of one ONNX graph. Nested graphs share its names and its constants. */
final class GraphWriter {
  private final Names names;
  private final Map<TensorProto, String> constants;
  private final List<NodeProto> nodes = new ArrayList<>();
  private String stem = "model";

  GraphWriter() {
    this(new Names(), new LinkedHashMap<>());
  }

  private GraphWriter(Names names, Map<TensorProto, String> constants) {
    this.names = names;
    this.constants = constants;
  }

  GraphWriter nested() {
    return new GraphWriter(names, constants);
  }

  List<NodeProto> nodes() {
    return nodes;
  }

  List<TensorProto> constants() {
    return constants.entrySet().stream()
        .map(entry -> entry.getKey().toBuilder().setName(entry.getValue()).build())
        .toList();
  }

  /** Takes a name for a tensor, or one like it if that is taken. */
  String reserve(String name) {
    return names.claim(name);
  }

  /** Sets what the following nodes and tensors are named after. */
  void nameAfter(String name) {
    stem = name;
  }

  static TensorProto.Builder tensor(String name, TensorType type) {
    TensorProto.Builder tensor =
        TensorProto.newBuilder().setName(name).setDataType(ElementTypes.toNumber(type.dtype()));
    Arrays.stream(type.shape().toArray()).forEach(tensor::addDims);
    return tensor;
  }

  /** A constant; {@code data} holds all its elements, or one that they all equal. */
  String constant(Shape shape, Buffer data) {
    if (data.size() != shape.elements()) {
      return node("Expand", constant(Shape.SCALAR, data), longs(shape.toArray())).result();
    }
    TensorProto tensor =
        tensor("", new TensorType(data.type(), shape))
            .setRawData(ByteString.copyFrom(RawData.encode(data)))
            .build();
    return constants.computeIfAbsent(tensor, unused -> names.claim("constant"));
  }

  String scalar(DType type, double value) {
    return constant(Shape.SCALAR, Buffer.ofDoubles(type, value));
  }

  String longs(int... values) {
    return longs(Arrays.stream(values).asLongStream());
  }

  String longs(LongStream values) {
    Buffer data = Buffer.ofLongs(DType.INT64, values.toArray());
    return constant(Shape.of(data.size()), data);
  }

  String cast(String x, DType type) {
    return node("Cast", x).with("to", ElementTypes.toNumber(type)).result();
  }

  String cast(String x, DType from, DType to) {
    return from == to ? x : cast(x, to);
  }

  String reshape(String x, int... sizes) {
    return node("Reshape", x, longs(sizes)).with("allowzero", 1).result();
  }

  String transpose(String x, int... order) {
    return node("Transpose", x).with("perm", order).result();
  }

  /** The result of an op that has no attributes. */
  String apply(String op, String... inputs) {
    return node(op, inputs).result();
  }

  void copy(String from, String reservedName) {
    nodes.add(
        NodeProto.newBuilder()
            .setOpType("Identity")
            .addInput(from)
            .addOutput(reservedName)
            .build());
  }

  Draft node(String op, String... inputs) {
    return node(op, List.of(inputs));
  }

  Draft node(String op, List<String> inputs) {
    return new Draft(NodeProto.newBuilder().setOpType(op).addAllInput(inputs));
  }

  /** A node that joins the graph when its results are asked for. */
  final class Draft {
    private final NodeProto.Builder node;

    private Draft(NodeProto.Builder node) {
      this.node = node;
    }

    Draft with(String name, int value) {
      attribute(name, AttributeKind.INT).setI(value);
      return this;
    }

    Draft with(String name, boolean value) {
      return with(name, value ? 1 : 0);
    }

    Draft with(String name, double value) {
      attribute(name, AttributeKind.FLOAT).setF((float) value);
      return this;
    }

    Draft with(String name, int[] values) {
      attribute(name, AttributeKind.INTS)
          .addAllInts(Arrays.stream(values).asLongStream().boxed().toList());
      return this;
    }

    Draft with(String name, String text) {
      attribute(name, AttributeKind.STRING).setS(ByteString.copyFromUtf8(text));
      return this;
    }

    Draft with(String name, GraphProto graph) {
      attribute(name, AttributeKind.GRAPH).setG(graph);
      return this;
    }

    String result() {
      return results(1).get(0);
    }

    List<String> results(int count) {
      List<String> results =
          Stream.generate(() -> names.claim(stem + "/" + node.getOpType())).limit(count).toList();
      nodes.add(node.setName(results.get(0)).addAllOutput(results).build());
      return results;
    }

    private AttributeProto.Builder attribute(String name, AttributeKind kind) {
      return node.addAttributeBuilder().setName(name).setType(kind.number());
    }
  }
}
