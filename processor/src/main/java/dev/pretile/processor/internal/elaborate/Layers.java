package dev.pretile.processor.internal.elaborate;

import dev.pretile.annotations.DType;
import dev.pretile.processor.internal.diagnostic.Code;
import dev.pretile.processor.internal.diagnostic.Rejection;
import dev.pretile.processor.internal.ir.Value;
import dev.pretile.processor.internal.op.Attribute;
import dev.pretile.processor.internal.primitive.Bounds;
import dev.pretile.processor.internal.primitive.Normalize;
import dev.pretile.processor.internal.primitive.Rules;
import dev.pretile.processor.internal.spec.Marker;
import dev.pretile.runtime.internal.memory.Shape;
import dev.pretile.runtime.internal.memory.TensorType;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The layers that own weights, with PyTorch's names, layouts and starting distributions. */
final class Layers {
  static final String WEIGHT = "weight";
  private static final String BIAS = "bias";
  private static final String MEAN = "running_mean";
  private static final String VARIANCE = "running_var";
  private static final Start ZEROS = new Start.Filled(0);
  private static final Start ONES = new Start.Filled(1);

  private Layers() {}

  /** The names of the weights that an annotation owns; none if it is not a layer. */
  static List<String> parts(Marker layer) {
    List<String> both = List.of(WEIGHT, BIAS);
    return switch (layer.name()) {
      case "Embedding" -> List.of(WEIGHT);
      case "Linear", "Conv", "ConvTranspose" -> layer.flag(BIAS) ? both : List.of(WEIGHT);
      case "LayerNorm" ->
          !layer.flag("elementwiseAffine") ? List.of() : layer.flag(BIAS) ? both : List.of(WEIGHT);
      case "RMSNorm" -> layer.flag("elementwiseAffine") ? List.of(WEIGHT) : List.of();
      case "GroupNorm", "InstanceNorm" -> layer.flag("affine") ? both : List.of();
      case "BatchNorm" ->
          layer.flag("affine") ? List.of(WEIGHT, BIAS, MEAN, VARIANCE) : List.of(MEAN, VARIANCE);
      default -> List.of();
    };
  }

  static Value linear(Call call) {
    Value x = floatingInput(call, 1);
    int units = call.marker().integer("units");
    Start start = new Start.Uniform(x.size(-1));
    Value weight = call.weight(WEIGHT, x.type().with(Shape.of(units, x.size(-1))), start, true);
    return call.g().linear(x, weight, optional(call, BIAS, x.type().with(Shape.of(units)), start));
  }

  static Value embedding(Call call) {
    Marker layer = call.marker();
    Value ids = call.onlyInput();
    Rules.indices(ids);
    TensorType type =
        TensorType.of(
            layer.constant("type", DType.class),
            layer.integer("numEmbeddings"),
            layer.integer("embeddingDim"));
    Value table = call.weight(WEIGHT, type, new Start.Normal(), true);
    Rules.floating(table);
    // Gather alone would count a negative id from the end, where PyTorch refuses it.
    return call.g().gather(table, call.g().emit(new Bounds(0, table.size(0) - 1), ids), 0);
  }

  static Value convolution(Call call) {
    Marker layer = call.marker();
    Value x = floatingInput(call, 3);
    Map<String, Attribute> attributes = Sliding.attributes(layer, x);
    int channels = layer.integer("channels");
    int groups = layer.integer("groups");
    if (x.size(1) % groups != 0 || channels % groups != 0) {
      throw new Rejection(
          Code.SHAPE_MISMATCH,
          layer
              + " has groups = "
              + groups
              + ", which must divide both channels = "
              + channels
              + " and the "
              + x.size(1)
              + " channels of "
              + x
              + ".",
          "Change 'groups' or 'channels'.");
    }
    attributes.put("group", Attribute.ints(groups));
    Shape matrix =
        layer.name().equals("Conv")
            ? Shape.of(channels, x.size(1) / groups)
            : Shape.of(x.size(1), channels / groups);
    Shape shape = matrix.append(Members.perAxis(layer, "kernel", x.rank() - 2));
    Start start = new Start.Uniform(shape.without(0).elements());
    Value weight = call.weight(WEIGHT, x.type().with(shape), start, true);
    return call.expand(
        layer.name(),
        attributes,
        x,
        weight,
        optional(call, BIAS, x.type().with(Shape.of(channels)), start));
  }

  static Value batchNorm(Call call) {
    Value x = floatingInput(call, 2);
    TensorType type = x.type().with(Shape.of(x.size(1)));
    // ONNX's momentum is the share of the old statistics, and PyTorch's that of the batch's.
    return call.expand(
        "BatchNormalization",
        Map.of(
            "epsilon",
            Attribute.floats(call.marker().real("eps")),
            "momentum",
            Attribute.floats(1 - call.marker().real("momentum"))),
        x,
        weightOr(call, WEIGHT, type, 1),
        weightOr(call, BIAS, type, 0),
        call.weight(MEAN, type, ZEROS, false),
        call.weight(VARIANCE, type, ONES, false));
  }

  /** GroupNorm, and InstanceNorm as its case of one channel in each group. */
  static Value groupNorm(Call call) {
    Marker layer = call.marker();
    Value x = floatingInput(call, layer.gives("groups") ? 2 : 3);
    TensorType type = x.type().with(Shape.of(x.size(1)));
    int groups = layer.gives("groups") ? layer.integer("groups") : x.size(1);
    return call.expand(
        "GroupNormalization",
        Map.of(
            "epsilon", Attribute.floats(layer.real("eps")), "num_groups", Attribute.ints(groups)),
        x,
        weightOr(call, WEIGHT, type, 1),
        weightOr(call, BIAS, type, 0));
  }

  /** LayerNorm, and RMSNorm as its form that does not subtract the mean. */
  static Value layerNorm(Call call) {
    Marker layer = call.marker();
    Value x = floatingInput(call, 1);
    int axis = Rules.axis(layer.integer("axis"), x.rank());
    TensorType type = x.type().with(x.shape().range(axis, x.rank()));
    List<Value> operands = new ArrayList<>(List.of(x));
    parts(layer)
        .forEach(
            part ->
                operands.add(call.weight(part, type, part.equals(WEIGHT) ? ONES : ZEROS, true)));
    double eps = Double.isNaN(layer.real("eps")) ? machineEpsilon(x.dtype()) : layer.real("eps");
    return call.g().emit(new Normalize(axis, eps, layer.name().equals("LayerNorm")), operands);
  }

  /** PyTorch takes that of the type in which it computes, which is FLOAT32 for the 16-bit types. */
  private static double machineEpsilon(DType type) {
    return type == DType.FLOAT64 ? Math.ulp(1.0) : Math.ulp(1f);
  }

  private static Value floatingInput(Call call, int leastRank) {
    Value x = call.onlyInput();
    Rules.floating(x);
    Rules.minRank(x, leastRank);
    return x;
  }

  private static @Nullable Value optional(Call call, String part, TensorType type, Start start) {
    return parts(call.marker()).contains(part) ? call.weight(part, type, start, true) : null;
  }

  /** The weight if the layer has it, else a constant of its starting value. */
  private static Value weightOr(Call call, String part, TensorType type, double value) {
    Value weight = optional(call, part, type, new Start.Filled(value));
    return weight != null ? weight : call.g().filled(type.dtype(), type.shape(), value);
  }
}
