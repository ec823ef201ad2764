package dev.pretile.processor.internal.solver.tiles;

import java.util.List;
import java.util.Optional;

/**
 * How several independent contractions run.
 *
 * @param members in the order given
 * @param serialBecause why they run one after another; empty if they share the tiles
 */
public record GroupPlan(List<Member> members, Optional<String> serialBecause) {

  /** One contraction's plan, on consecutive tiles. */
  public record Member(ContractionPlan plan, int firstTile) {}

  public boolean isParallel() {
    return serialBecause.isEmpty();
  }

  /** The cost of the members' running at once: at each stage, the slowest one's. */
  public StageCosts jointCost() {
    return members.stream()
        .map(member -> member.plan().cost())
        .reduce(StageCosts.NONE, StageCosts::alongside);
  }

  public long cycles() {
    return isParallel()
        ? jointCost().cycles()
        : members.stream().mapToLong(member -> member.plan().cycles()).sum();
  }
}
