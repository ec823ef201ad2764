package dev.pretile.processor.internal.solver.tiles;

import dev.pretile.annotations.DType;
import dev.pretile.annotations.placement.Chip;
import java.util.List;

/** Contractions that several tests use. */
final class Layers {
  private Layers() {}

  /** A float32 3x3 convolution of one square image, without padding. */
  static ContractionShape convolution(int groups, int size, int in, int out) {
    Slide slide = Slide.of(size, 3, size - 2, 1, 1);
    return new ContractionShape(
        DType.FLOAT32, ContractionShape.Pass.FORWARD, groups, 1, in, out, List.of(slide, slide));
  }

  /** The four convolutions of an octave layer. */
  static List<ContractionShape> octave(int groups) {
    return List.of(
        convolution(groups, 8, 8, 10),
        convolution(groups, 4, 8, 15),
        convolution(groups, 4, 3, 10),
        convolution(groups, 4, 3, 15));
  }

  /** A product with few results, each a very long sum. */
  static ContractionShape longSum(int depth) {
    return ContractionShape.product(DType.FLOAT32, 1, 2, depth, 2);
  }

  static TilePool tiles(int count) {
    return TilePool.of(Chip.GC200).withTiles(count);
  }
}
