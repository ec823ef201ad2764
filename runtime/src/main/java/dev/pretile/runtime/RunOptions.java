package dev.pretile.runtime;

/** How a model uses the host. No option changes the estimated cycles. Immutable. */
public final class RunOptions {
  private final int threads;
  private final boolean audit;

  private RunOptions(int threads, boolean audit) {
    this.threads = threads;
    this.audit = audit;
  }

  /** Returns the options with a thread for each processor, and no audit. */
  public static RunOptions defaults() {
    return new RunOptions(Runtime.getRuntime().availableProcessors(), false);
  }

  /**
   * Returns these options with the most threads that one call uses, its caller's included. Results
   * do not depend on it.
   */
  public RunOptions withThreads(int threads) {
    if (threads < 1) {
      throw new IllegalArgumentException("threads must be at least 1, but is " + threads);
    }
    return new RunOptions(threads, audit);
  }

  /**
   * Returns these options with or without the audit, which slowly runs each step tile by tile and
   * traps on a wrong plan.
   */
  public RunOptions withAudit(boolean audit) {
    return new RunOptions(threads, audit);
  }

  int threads() {
    return threads;
  }

  boolean audit() {
    return audit;
  }
}
