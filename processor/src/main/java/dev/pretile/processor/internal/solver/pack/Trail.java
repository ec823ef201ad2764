package dev.pretile.processor.internal.solver.pack;

import java.util.Arrays;

/** Writes to arrays in a way that can be taken back. */
final class Trail {
  private final long[][] arrays;
  private int[] places = new int[256];
  private long[] oldValues = new long[256];
  private int size;

  /** Writes name their array by its position here. */
  Trail(long[]... arrays) {
    this.arrays = arrays;
  }

  void set(int array, int index, long value) {
    if (size == places.length) {
      places = Arrays.copyOf(places, 2 * size);
      oldValues = Arrays.copyOf(oldValues, 2 * size);
    }
    places[size] = index << 3 | array;
    oldValues[size++] = arrays[array][index];
    arrays[array][index] = value;
  }

  int mark() {
    return size;
  }

  void undoTo(int mark) {
    while (size > mark) {
      size--;
      arrays[places[size] & 7][places[size] >>> 3] = oldValues[size];
    }
  }
}
