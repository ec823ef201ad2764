package dev.pretile.processor.internal.onnx;

import dev.pretile.processor.internal.ir.Directives;
import dev.pretile.processor.internal.ir.Evaluator;
import dev.pretile.processor.internal.ir.Graph;
import dev.pretile.processor.internal.ir.GraphBuilder;
import dev.pretile.processor.internal.ir.Node;
import dev.pretile.processor.internal.ir.Settings;
import dev.pretile.processor.internal.ir.Target;
import dev.pretile.processor.internal.ir.Value;
import dev.pretile.runtime.Tensor;
import dev.pretile.runtime.internal.memory.Buffer;
import dev.pretile.runtime.internal.memory.RawData;
import dev.pretile.runtime.internal.memory.Shape;
import dev.pretile.runtime.internal.memory.Types;
import dev.pretile.runtime.internal.program.Mode;
import java.io.ByteArrayInputStream;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;

/**
 * Compiles an ONNX model as a class with just {@code @Model} and {@code @Onnx} would, without the
 * cost of javac.
 */
public final class DirectBuild {
  private DirectBuild() {}

  /**
   * Runs a model whose inputs have the given tensors' shapes, with those named {@code fixed} known
   * at build time.
   */
  public static Map<String, Tensor> run(
      byte[] model, Map<String, Tensor> inputs, List<String> fixed) {
    OnnxFile file = OnnxFile.read("model.onnx", name -> new ByteArrayInputStream(model));
    Map<String, Shape> shapes = new TreeMap<>();
    Map<String, List<String>> constants = new TreeMap<>();
    Map<String, Buffer> data = new HashMap<>();
    inputs.forEach(
        (name, t) -> {
          shapes.put(name, Shape.of(t.shape()));
          data.put(name, RawData.decode(t.type(), ByteBuffer.wrap(t.toBytes())));
        });
    fixed.forEach(name -> constants.put(name, literals(data.get(name))));
    Settings settings = Settings.defaults("Net");
    GraphBuilder builder = new GraphBuilder(new Target(settings, Mode.RUN, Map.of()));
    Map<String, Value> results =
        Importer.run(
            file,
            new ImportRequest(
                settings.origin(), shapes, constants, file.outputNames(), name -> Directives.NONE),
            builder);
    Graph graph = builder.build();
    graph.stored().forEach(stored -> data.put(stored.value().name(), stored.elements()));
    for (Node node : graph.nodes()) {
      List<Buffer> outputs =
          Evaluator.run(node, node.inputs().stream().map(v -> data.get(v.name())).toList());
      IntStream.range(0, outputs.size())
          .forEach(i -> data.put(node.outputs().get(i).name(), outputs.get(i)));
    }
    Map<String, Tensor> outputs = new LinkedHashMap<>();
    results.forEach(
        (name, v) ->
            outputs.put(
                name,
                Tensor.fromBytes(
                    v.dtype(), RawData.encode(data.get(v.name())), v.shape().toArray())));
    return outputs;
  }

  private static List<String> literals(Buffer data) {
    return IntStream.range(0, data.size())
        .mapToObj(
            i ->
                Types.isFloating(data.type())
                    ? Double.toString(data.getDouble(i))
                    : Long.toString(data.getLong(i)))
        .toList();
  }
}
