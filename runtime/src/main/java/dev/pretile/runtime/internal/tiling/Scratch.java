package dev.pretile.runtime.internal.tiling;

/** Temporary memory that a step needs on each of a run of tiles. */
public record Scratch(int firstTile, int tiles, long bytes) {
  public static final Scratch NONE = new Scratch(0, 0, 0);
}
