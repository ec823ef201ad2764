package dev.pretile.processor.internal.solver.order;

import java.util.Arrays;

/** A growable list of ints that also serves as a stack. */
final class IntList {
  private int[] items = new int[4];
  private int size;

  /** Returns that many empty lists. */
  static IntList[] many(int count) {
    IntList[] lists = new IntList[count];
    for (int i = 0; i < count; i++) {
      lists[i] = new IntList();
    }
    return lists;
  }

  /** Returns each list's distinct items in ascending order. */
  static int[][] toSets(IntList[] lists) {
    int[][] sets = new int[lists.length][];
    for (int i = 0; i < lists.length; i++) {
      sets[i] = lists[i].toSet();
    }
    return sets;
  }

  void add(int item) {
    if (size == items.length) {
      items = Arrays.copyOf(items, 2 * size);
    }
    items[size++] = item;
  }

  int get(int index) {
    return items[index];
  }

  int last() {
    return items[size - 1];
  }

  int pop() {
    return items[--size];
  }

  int size() {
    return size;
  }

  boolean isEmpty() {
    return size == 0;
  }

  int[] toArray() {
    return Arrays.copyOf(items, size);
  }

  /** Returns the distinct items in ascending order. */
  int[] toSet() {
    int[] sorted = toArray();
    Arrays.sort(sorted);
    int distinct = 0;
    for (int item : sorted) {
      if (distinct == 0 || sorted[distinct - 1] != item) {
        sorted[distinct++] = item;
      }
    }
    return Arrays.copyOf(sorted, distinct);
  }
}
