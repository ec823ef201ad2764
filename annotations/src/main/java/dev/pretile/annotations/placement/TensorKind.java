package dev.pretile.annotations.placement;

/** The classes of tensor that {@link Location} can place as a whole. */
public enum TensorKind {
  /** Results of ops, and their gradients. */
  ACTIVATION,
  /** The model's weights. */
  WEIGHT,
  /** What the optimizer keeps between steps, such as momentum. */
  OPTIMIZER_STATE,
  /** Sums of gradients over micro-batches. */
  ACCUMULATOR
}
