package dev.pretile.runtime.internal.program;

/** Which call a program serves. */
public enum Mode {
  RUN,
  TRAIN
}
