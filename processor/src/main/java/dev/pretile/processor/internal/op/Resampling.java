package dev.pretile.processor.internal.op;

import dev.pretile.processor.internal.primitive.Rules;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;

/**
 * Which input positions an output position of Resize reads, and with what weights. Coordinates are
 * floats, as in the frameworks that trained the models: a tie must fall the same way.
 */
record Resampling(
    Filter filter,
    Mapping mapping,
    Rounding rounding,
    double cubicA,
    boolean antialias,
    boolean excludeOutside,
    double extrapolation) {

  enum Filter {
    NEAREST,
    LINEAR,
    CUBIC
  }

  enum Mapping {
    HALF_PIXEL,
    HALF_PIXEL_SYMMETRIC,
    PYTORCH_HALF_PIXEL,
    ALIGN_CORNERS,
    ASYMMETRIC,
    TF_HALF_PIXEL_FOR_NN,
    TF_CROP_AND_RESIZE
  }

  /** BY_SCALE, before opset 11, rounds up when shrinking and else down. */
  enum Rounding {
    ROUND_PREFER_FLOOR,
    ROUND_PREFER_CEIL,
    FLOOR,
    CEIL,
    BY_SCALE
  }

  /**
   * One axis, resized from one size to another.
   *
   * @param length the new size before it is rounded down
   * @param start where the region of interest starts, from 0 to 1
   */
  record Axis(int index, int from, int to, float length, float scale, float start, float end) {
    Axis cropped(double first, double last) {
      return new Axis(index, from, to, length, scale, (float) first, (float) last);
    }

    boolean changes() {
      return from != to || (from > 0 && (scale != 1 || start != 0 || end != 1));
    }
  }

  /** Neighbouring positions, of which those outside the input repeat its edge. */
  record Taps(long first, int size, List<Double> weights) {
    long position(int tap) {
      return Math.max(0, Math.min(first + tap, size - 1));
    }
  }

  static Resampling early(Filter filter) {
    return new Resampling(filter, Mapping.ASYMMETRIC, Rounding.BY_SCALE, 0, false, false, 0);
  }

  static Resampling of(OpCall call) {
    return new Resampling(
        choice(call, "mode", Filter.values()),
        choice(call, "coordinate_transformation_mode", Mapping.values()),
        choice(
            call,
            "nearest_mode",
            new Rounding[] {
              Rounding.ROUND_PREFER_FLOOR, Rounding.ROUND_PREFER_CEIL, Rounding.FLOOR, Rounding.CEIL
            }),
        call.real("cubic_coeff_a", -0.75),
        call.flag("antialias", false),
        call.flag("exclude_outside", false),
        call.real("extrapolation_value", 0));
  }

  private static <E extends Enum<E>> E choice(OpCall call, String name, E[] choices) {
    String[] names =
        Arrays.stream(choices)
            .map(choice -> choice.name().toLowerCase(Locale.ROOT))
            .toArray(String[]::new);
    return choices[List.of(names).indexOf(call.choice(name, names))];
  }

  boolean crops() {
    return mapping == Mapping.TF_CROP_AND_RESIZE;
  }

  boolean isInside(Axis axis, int output) {
    float source = source(axis, output);
    return source >= 0 && source <= axis.from() - 1;
  }

  double nearest(Axis axis, int output) {
    double source = source(axis, output);
    double rounded =
        switch (rounding) {
          case ROUND_PREFER_FLOOR -> Math.ceil(source - 0.5);
          case ROUND_PREFER_CEIL -> Math.floor(source + 0.5);
          case FLOOR -> Math.floor(source);
          case CEIL -> Math.ceil(source);
          case BY_SCALE -> axis.scale() < 1 ? Math.ceil(source) : Math.floor(source);
        };
    return Math.max(0, Math.min(rounded, axis.from() - 1));
  }

  int tapCount(Axis axis) {
    return axis.to() == 0
        ? 1
        : Rules.size(2 * (long) Math.ceil((filter == Filter.CUBIC ? 2 : 1) / narrowing(axis)));
  }

  Taps taps(Axis axis, int output) {
    double source = source(axis, output);
    double[] weights = new double[tapCount(axis)];
    long first = (long) Math.floor(source) - weights.length / 2 + 1;
    for (int tap = 0; tap < weights.length; tap++) {
      long position = first + tap;
      boolean excluded = excludeOutside && (position < 0 || position >= axis.from());
      weights[tap] = excluded ? 0 : weight(Math.abs((double) position - source) * narrowing(axis));
    }
    double total = Arrays.stream(weights).sum();
    return new Taps(
        first,
        axis.from(),
        Arrays.stream(weights).mapToObj(weight -> total == 0 ? 0 : weight / total).toList());
  }

  /** Antialiasing stretches the filter over as many inputs as make one output. */
  private double narrowing(Axis axis) {
    return antialias ? Math.min(1, axis.scale()) : 1;
  }

  private double weight(double distance) {
    if (filter == Filter.LINEAR) {
      return Math.max(0, 1 - distance);
    } else if (distance <= 1) {
      return ((cubicA + 2) * distance - (cubicA + 3)) * distance * distance + 1;
    }
    return distance < 2 ? cubicA * (((distance - 5) * distance + 8) * distance - 4) : 0;
  }

  private float source(Axis axis, int output) {
    float centred = (output + 0.5f) / axis.scale() - 0.5f;
    float last = axis.from() - 1;
    return switch (mapping) {
      case HALF_PIXEL -> centred;
      case HALF_PIXEL_SYMMETRIC -> axis.from() / 2f * (1 - axis.to() / axis.length()) + centred;
      case PYTORCH_HALF_PIXEL -> axis.to() > 1 ? centred : 0;
      case ALIGN_CORNERS -> axis.to() > 1 ? output * last / (axis.length() - 1) : 0;
      case ASYMMETRIC -> output / axis.scale();
      case TF_HALF_PIXEL_FOR_NN -> (output + 0.5f) / axis.scale();
      case TF_CROP_AND_RESIZE ->
          axis.to() > 1
              ? axis.start() * last + output * (axis.end() - axis.start()) * last / (axis.to() - 1)
              : 0.5f * (axis.start() + axis.end()) * last;
    };
  }
}
