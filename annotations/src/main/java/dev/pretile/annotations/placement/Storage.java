package dev.pretile.annotations.placement;

/** Where a tensor lives between its uses. */
public enum Storage {
  /** In tile memory. */
  ON_CHIP,
  /** In streaming memory, from which it is loaded when needed. */
  OFF_CHIP
}
