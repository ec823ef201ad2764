package dev.pretile.runtime.internal.program;

/** When in a call a step runs. */
public enum Section {
  /** Once, before the first micro-batch. */
  BEFORE,
  /** Once for each micro-batch. */
  LOOP,
  /** Once, after the last micro-batch. */
  AFTER
}
