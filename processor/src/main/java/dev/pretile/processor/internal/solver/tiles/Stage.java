package dev.pretile.processor.internal.solver.tiles;

import java.util.List;

/**
 * The stages of every contraction, in order. Plans that run together take each at the same time.
 */
public enum Stage {
  REGROUP(true),
  TRANSPOSE(false),
  DELIVER(true),
  WORK(false),
  FIRST_GATHER(true),
  FIRST_SUM(false),
  SECOND_GATHER(true),
  SECOND_SUM(false),
  THIRD_GATHER(true),
  THIRD_SUM(false),
  CAST(false);

  /** All the stages. */
  public static final List<Stage> IN_ORDER = List.of(values());

  static final List<Stage> GATHERS = List.of(FIRST_GATHER, SECOND_GATHER, THIRD_GATHER);
  static final List<Stage> SUMS = List.of(FIRST_SUM, SECOND_SUM, THIRD_SUM);

  private final boolean exchange;

  Stage(boolean exchange) {
    this.exchange = exchange;
  }

  /** Whether the stage moves data between tiles, after a barrier; the others compute. */
  public boolean isExchange() {
    return exchange;
  }
}
