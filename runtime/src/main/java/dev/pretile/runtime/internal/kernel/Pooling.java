package dev.pretile.runtime.internal.kernel;

/** What a pooling takes from each window. Positions outside the input never contribute. */
public enum Pooling {
  MAX,
  /** The INT64 position of the first maximum, counted row-major within its channel. */
  ARG_MAX,
  SUM,
  /** Divides by the number of positions inside the input. */
  MEAN,
  /** Divides by the number of positions inside the input or its stated pads. */
  MEAN_WITH_PADS
}
