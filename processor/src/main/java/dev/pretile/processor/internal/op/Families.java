package dev.pretile.processor.internal.op;

import java.util.List;

/**
 * The files of definitions, each loaded when it is first asked for. Loading them all takes a fresh
 * javac longer than most passes do.
 */
final class Families {
  /** So many of the first ones hold all of Pretile's own ops. */
  static final int WITH_OWN_OPS = 3;

  private Families() {}

  /**
   * The commonest come first. All versions of a domain's op are in one family. The list is empty
   * after the last.
   */
  static List<Op> get(int index) {
    return switch (index) {
      case 0 -> Losses.OPS;
      case 1 -> Dropout.OPS;
      case 2 -> RemoteAccesses.OPS;
      case 3 -> Activations.OPS;
      case 4 -> Products.OPS;
      case 5 -> Arithmetic.OPS;
      case 6 -> Softmaxes.OPS;
      case 7 -> Normalizations.OPS;
      case 8 -> Convolutions.OPS;
      case 9 -> Poolings.OPS;
      case 10 -> Reshapes.OPS;
      case 11 -> Reductions.OPS;
      case 12 -> Joins.OPS;
      case 13 -> Slices.OPS;
      case 14 -> Gathers.OPS;
      case 15 -> BatchNormalization.OPS;
      case 16 -> DotProductAttention.OPS;
      case 17 -> MathFunctions.OPS;
      case 18 -> Casts.OPS;
      case 19 -> Constants.OPS;
      case 20 -> Logic.OPS;
      case 21 -> Pads.OPS;
      case 22 -> BlockMoves.OPS;
      case 23 -> CausalConv.OPS;
      case 24 -> ClassicModels.OPS;
      case 25 -> ContribAttention.OPS;
      case 26 -> ContribFusions.OPS;
      case 27 -> ContribQuantization.OPS;
      case 28 -> Cumulations.OPS;
      case 29 -> Determinant.OPS;
      case 30 -> Einsum.OPS;
      case 31 -> Grids.OPS;
      case 32 -> LikelihoodLosses.OPS;
      case 33 -> LinearAttention.OPS;
      case 34 -> MaxRoiPool.OPS;
      case 35 -> PatchColumns.OPS;
      case 36 -> Patterns.OPS;
      case 37 -> Quantization.OPS;
      case 38 -> QuantizedProducts.OPS;
      case 39 -> Rankings.OPS;
      case 40 -> RecurrentCells.OPS;
      case 41 -> Resize.OPS;
      case 42 -> RetiredOps.OPS;
      case 43 -> RoiAlign.OPS;
      case 44 -> RotaryEmbedding.OPS;
      case 45 -> Scatters.OPS;
      case 46 -> Selections.OPS;
      case 47 -> Signals.OPS;
      case 48 -> TfIdfVectorizer.OPS;
      default -> List.of();
    };
  }
}
