package dev.pretile.runtime.internal.program;

import dev.pretile.annotations.placement.SyncPattern;

/**
 * The device that a program was planned for.
 *
 * @param ipus those of one replica
 * @param tiles those of one IPU, IO tiles included
 */
public record Machine(
    int ipus,
    int replicas,
    int tiles,
    int ioTiles,
    int tileBytes,
    long clockHertz,
    SyncPattern sync) {
  /** The most IPUs of all replicas together. */
  public static final int MAX_IPUS = 1024;
}
