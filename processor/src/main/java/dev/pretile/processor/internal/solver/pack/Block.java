package dev.pretile.processor.internal.solver.pack;

/** A size that is needed from time {@code start} up to but not including {@code end}. */
public record Block(int start, int end, long size) {
  public Block {
    if (start >= end || size < 0) {
      throw new IllegalArgumentException(
          "A block of size " + size + " cannot live from " + start + " to " + end);
    }
  }
}
