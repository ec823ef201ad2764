package dev.pretile.processor.internal.solver.tiles;

import static dev.pretile.processor.internal.solver.tiles.Whole.ceilDiv;

import dev.pretile.annotations.DType;
import dev.pretile.annotations.placement.Chip;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVParser;
import org.apache.commons.csv.CSVRecord;

/** A published cycle count for one layer. */
record Measurement(String name, Kind kind, Chip chip, ContractionShape forward, long cycles) {

  /** Who measured what. */
  enum Kind {
    TRAINED_CONVOLUTION("PopLibs, convolution training", "#0072b2"),
    TRAINED_PRODUCT("PopLibs, product training", "#e69f00"),
    ACCUMULATED_PRODUCT("PopLibs, C + A x B", "#009e73"),
    HARDWARE("GC2 hardware, forward", "#cc3311");

    final String label;
    final String colour;

    Kind(String label, String colour) {
      this.label = label;
      this.colour = colour;
    }
  }

  static List<Measurement> readPopLibs(Path file) throws IOException {
    CSVFormat format = CSVFormat.DEFAULT.builder().setHeader().get();
    try (CSVParser rows = format.parse(Files.newBufferedReader(file))) {
      return rows.stream().map(Measurement::of).toList();
    }
  }

  /**
   * Jia et al., arXiv:1912.03413, tables 5.1, 5.3 and 5.5. The padding is taken to keep the size.
   */
  static List<Measurement> hardware() {
    List<Measurement> all = new ArrayList<>();
    all.addAll(convolution(3, 56, 64, 64, 34.44, 54.30, 70.79));
    all.addAll(convolution(3, 28, 128, 128, 29.82, 47.03, 56.63));
    all.addAll(convolution(3, 14, 256, 256, 26.53, 41.86, 52.66));
    all.addAll(convolution(1, 56, 64, 256, 27.48, 44.54, 56.99));
    all.addAll(convolution(1, 7, 512, 2048, 21.39, 32.84, 49.81));
    all.add(
        atRate(
            "square float32", ContractionShape.product(DType.FLOAT32, 1, 2944, 2944, 2944), 18.9));
    all.add(
        atRate(
            "square float16", ContractionShape.product(DType.FLOAT16, 1, 2688, 2688, 2688), 58.9));
    return all;
  }

  /** The teraflops are for batches of 1, 4 and 16. */
  private static List<Measurement> convolution(
      int kernel, int size, int in, int out, double... teraflops) {
    Slide slide = Slide.of(size, kernel, size, 1, 1);
    List<Measurement> batches = new ArrayList<>();
    for (int i = 0; i < teraflops.length; i++) {
      int batch = 1 << (2 * i);
      ContractionShape layer =
          new ContractionShape(
              DType.FLOAT16,
              ContractionShape.Pass.FORWARD,
              1,
              batch,
              in,
              out,
              List.of(slide, slide));
      batches.add(
          atRate(kernel + "x" + kernel + " on " + size + ", batch " + batch, layer, teraflops[i]));
    }
    return batches;
  }

  private static Measurement atRate(String name, ContractionShape layer, double teraflops) {
    double nanos = 2.0 * layer.macs() / (teraflops * 1000);
    return new Measurement(
        name, Kind.HARDWARE, Chip.GC2, layer, ChipFigures.of(Chip.GC2).cycles(nanos));
  }

  private static Measurement of(CSVRecord row) {
    DType type = row.get("dtype").equals("fp16") ? DType.FLOAT16 : DType.FLOAT32;
    Chip chip = row.get("target").equals("mk1") ? Chip.GC2 : Chip.GC200;
    int groups = number(row, "groups");
    if (row.get("kind").equals("conv")) {
      List<Slide> slides =
          List.of(
              slide(row, "height", "kernel_h", "padding_top", "padding_bottom"),
              slide(row, "width", "kernel_w", "padding_left", "padding_right"));
      ContractionShape layer =
          new ContractionShape(
              type,
              ContractionShape.Pass.FORWARD,
              groups,
              number(row, "batch"),
              number(row, "in_channels") / groups,
              number(row, "out_channels") / groups,
              slides);
      return new Measurement(
          row.get("name"), Kind.TRAINED_CONVOLUTION, chip, layer, number(row, "cycles"));
    }
    Kind kind = row.get("pass").equals("fwd") ? Kind.ACCUMULATED_PRODUCT : Kind.TRAINED_PRODUCT;
    ContractionShape layer =
        ContractionShape.product(
            type, groups, number(row, "m"), number(row, "k"), number(row, "n"));
    return new Measurement(row.get("name"), kind, chip, layer, number(row, "cycles"));
  }

  private static Slide slide(
      CSVRecord row, String size, String kernel, String before, String after) {
    int stride = number(row, "stride");
    int padded = number(row, size) + number(row, before) + number(row, after);
    return Slide.of(
        number(row, size),
        number(row, kernel),
        (padded - number(row, kernel)) / stride + 1,
        stride,
        1);
  }

  private static int number(CSVRecord row, String column) {
    return Integer.parseInt(row.get(column));
  }

  /** The contractions that the published figure covers. */
  List<ContractionShape> passes() {
    return switch (kind) {
      case HARDWARE, ACCUMULATED_PRODUCT -> List.of(forward);
      case TRAINED_CONVOLUTION, TRAINED_PRODUCT ->
          List.of(forward, forward.inputGradient(), forward.weightGradient());
    };
  }

  /** Our cycles for the same work: the passes, and the addition that follows the last. */
  long estimate(ContractionPlanner planner) {
    TilePool target = TilePool.of(chip);
    return withAddition(
        passes().stream().map(pass -> planner.plan(pass, target, PlanOptions.DEFAULT)).toList());
  }

  long withAddition(List<ContractionPlan> plans) {
    long planned = plans.stream().mapToLong(ContractionPlan::cycles).sum();
    ContractionShape last = passes().get(plans.size() - 1);
    long bytes =
        ceilDiv(last.whole().results() * last.elementBytes(), plans.get(plans.size() - 1).tiles());
    long toWeightsTiles = ChipFigures.of(chip).syncCycles() + TileCosts.exchange(bytes);
    return switch (kind) {
      case HARDWARE -> planned;
      case ACCUMULATED_PRODUCT -> planned + TileCosts.add(bytes);
      case TRAINED_CONVOLUTION, TRAINED_PRODUCT -> planned + toWeightsTiles + TileCosts.add(bytes);
    };
  }
}
