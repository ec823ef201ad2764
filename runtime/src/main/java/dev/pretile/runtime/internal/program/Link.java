package dev.pretile.runtime.internal.program;

/** The way by which a step moves data on or off its chip. */
public enum Link {
  NONE,
  /** Inputs and outputs. */
  HOST,
  /** Streaming memory. */
  REMOTE,
  /** Between the IPUs of one replica. */
  IPU,
  /** Between replicas. */
  REPLICA
}
