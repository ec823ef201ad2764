package dev.pretile.runtime.internal.fast.routine;

/** An array that grows to the largest size asked of it, and keeps stale values. */
public final class FloatSpace {
  private float[] floats = new float[0];

  public float[] atLeast(int size) {
    if (floats.length < size) {
      floats = new float[size];
    }
    return floats;
  }
}
