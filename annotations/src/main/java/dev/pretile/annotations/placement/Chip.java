package dev.pretile.annotations.placement;

/** The generation of IPU that is simulated. */
public enum Chip {
  /** Colossus Mk1: 1,216 tiles of 256 KiB. */
  GC2,
  /** Colossus Mk2: 1,472 tiles of 624 KiB. */
  GC200,
  /** The {@link #GC200}'s tiles at a higher clock rate. */
  BOW
}
