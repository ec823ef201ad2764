package dev.pretile.annotations.placement;

/**
 * Which IPUs wait when one of them transfers data to or from the host or streaming memory. A copy
 * between IPUs always makes all of them wait.
 */
public enum SyncPattern {
  /** All IPUs. */
  FULL,
  /** Only the IPU involved. */
  SINGLE_PIPELINE,
  /** The IPUs on its side of the ladder: the even ones or the odd ones. */
  REPLICA_AND_LADDER
}
