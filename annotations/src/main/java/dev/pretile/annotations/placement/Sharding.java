package dev.pretile.annotations.placement;

/** How ops are assigned to IPUs. */
public enum Sharding {
  /** Keeps each {@link OnIpu} and places the other ops. */
  AUTO,
  /** Wants an {@link OnIpu} on every op. */
  MANUAL,
  /** Places nothing: no op or tensor has an IPU. */
  OFF
}
