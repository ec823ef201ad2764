package dev.pretile.processor.internal.solver.tiles;

import java.util.EnumMap;
import org.jspecify.annotations.Nullable;

/** What each stage of a plan costs its slowest tile, over all the turns. */
public final class StageCosts {
  static final StageCosts NONE = new StageCosts(new EnumMap<>(Stage.class));

  private static final Entry FREE = new Entry(0, 0, 0);

  /**
   * The cost of one stage.
   *
   * @param cycles the time, barriers included
   * @param syncCycles the part of it spent in barriers
   * @param bytes what a tile receives
   */
  public record Entry(long cycles, long syncCycles, long bytes) {

    static Entry compute(long cycles) {
      return new Entry(cycles, 0, 0);
    }

    Entry times(int count) {
      return new Entry(count * cycles, count * syncCycles, count * bytes);
    }

    Entry plus(Entry other) {
      return new Entry(cycles + other.cycles, syncCycles + other.syncCycles, bytes + other.bytes);
    }
  }

  private final EnumMap<Stage, Entry> entries;
  private final long cycles;

  /** Keeps the map, which the caller must not change. */
  StageCosts(EnumMap<Stage, Entry> entries) {
    this.entries = entries;
    long total = 0;
    for (Entry entry : entries.values()) {
      total += entry.cycles();
    }
    this.cycles = total;
  }

  public long cycles() {
    return cycles;
  }

  public Entry of(Stage stage) {
    return entries.getOrDefault(stage, FREE);
  }

  /** The cost of running both plans at once on different tiles: the slower sets each stage. */
  public StageCosts alongside(StageCosts other) {
    EnumMap<Stage, Entry> slower = new EnumMap<>(entries);
    other.entries.forEach(
        (stage, entry) -> slower.merge(stage, entry, (a, b) -> a.cycles() >= b.cycles() ? a : b));
    return new StageCosts(slower);
  }

  /** The cycles that this plan would add to a reference that it ran alongside. */
  long excessOver(StageCosts reference) {
    long excess = 0;
    for (Stage stage : Stage.IN_ORDER) {
      excess += Math.max(0, of(stage).cycles() - reference.of(stage).cycles());
    }
    return excess;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof StageCosts cost && entries.equals(cost.entries);
  }

  @Override
  public int hashCode() {
    return entries.hashCode();
  }

  @Override
  public String toString() {
    return entries.toString();
  }
}
