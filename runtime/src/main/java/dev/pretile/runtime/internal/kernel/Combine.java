package dev.pretile.runtime.internal.kernel;

/** How a reduction, a scan or a scatter merges values. */
public enum Combine {
  SUM,
  PRODUCT,
  MAX,
  MIN,
  /** For reductions only. */
  MEAN,
  /** For scatters only: the last update wins. */
  REPLACE
}
