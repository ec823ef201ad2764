package dev.pretile.runtime.internal.kernel;

/**
 * What a kernel may know of the call that runs it.
 *
 * @param threads the most threads that it may use, the caller's included
 * @param replica the replica whose memory it runs in
 * @param microBatch the index of the micro-batch within the call, on this replica
 */
public record Context(int threads, int replica, int microBatch) {
  public static final Context SERIAL = new Context(1, 0, 0);
}
