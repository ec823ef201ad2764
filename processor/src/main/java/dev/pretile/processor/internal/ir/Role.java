package dev.pretile.processor.internal.ir;

/** What a tensor is for. All but inputs, activations and accumulators outlive a call. */
public enum Role {
  INPUT,
  /** Any value that a node computes, gradients included. */
  ACTIVATION,
  /** A sum over the micro-batches of one call. */
  ACCUMULATOR,
  /** Users can read, load and save it, so no pass may assume its values. */
  WEIGHT,
  /** Known for good at build time. */
  CONSTANT,
  /** Computed from weights and constants by a derivation, once for each set of weights. */
  DERIVED,
  OPTIMIZER_STATE,
  /** Set by the host between calls, as the learning rate is. */
  HYPERPARAMETER,
  /** Rows in streaming memory that ops and the host both read and write. */
  REMOTE_BUFFER;

  public boolean isStored() {
    return this != INPUT && this != ACTIVATION && this != ACCUMULATOR;
  }
}
