package dev.pretile.annotations.ops;

/** How a loss combines the losses of its elements. */
public enum Reduction {
  /** Their mean, a scalar. */
  MEAN,
  /** Their sum, a scalar. */
  SUM,
  /** Not at all: each is returned. */
  NONE
}
