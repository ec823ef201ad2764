package dev.pretile.runtime.internal.program;

/** The way by which a step moves data to or from its IPU's compute tiles. */
public enum Link {
  NONE,
  /** Inputs and outputs. */
  HOST,
  /** Streaming memory, for which the compute tiles stop. */
  REMOTE,
  /** Streaming memory, through the IO tiles, while the compute tiles go on. */
  REMOTE_BY_IO,
  /** The IO tiles' own memory. */
  IO_MEMORY,
  /** Between the IPUs of one replica. */
  IPU,
  /** Between replicas. */
  REPLICA;

  /** Whether it leads to where tensors are kept that are not on the compute tiles. */
  public boolean reachesStorage() {
    return this == REMOTE || this == REMOTE_BY_IO || this == IO_MEMORY;
  }
}
