package dev.pretile.processor.internal.solver.tiles;

import static com.google.common.truth.Truth.assertThat;
import static dev.pretile.processor.internal.solver.tiles.Layers.tiles;

import dev.pretile.annotations.DType;
import dev.pretile.processor.internal.solver.tiles.GroupPlan.Member;
import dev.pretile.processor.internal.solver.tiles.GroupPlanner.Fallback;
import dev.pretile.processor.internal.solver.tiles.GroupPlanner.Request;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import org.junit.jupiter.api.Test;

class GroupPlannerTest {
  private final ContractionPlanner planner = new ContractionPlanner();

  private GroupPlan plan(List<ContractionShape> problems, TilePool target, Fallback fallback) {
    List<Request> requests =
        problems.stream().map(p -> new Request(p, PlanOptions.DEFAULT)).toList();
    return GroupPlanner.plan(planner, target, requests, fallback);
  }

  private static List<Integer> tileCounts(GroupPlan group) {
    return group.members().stream().map(member -> member.plan().tiles()).toList();
  }

  private static void assertSideBySide(GroupPlan group, int tiles) {
    assertThat(group.serialBecause()).isEmpty();
    int free = 0;
    for (Member member :
        group.members().stream().sorted(Comparator.comparingInt(Member::firstTile)).toList()) {
      assertThat(member.firstTile()).isAtLeast(free);
      free = member.firstTile() + member.plan().tiles();
    }
    assertThat(free).isAtMost(tiles);
  }

  @Test
  void anOctaveLayerSharesTheTilesUnevenly() {
    GroupPlan group = plan(Layers.octave(1), tiles(100), Fallback.WHEN_FASTER);

    assertSideBySide(group, 100);
    assertThat(tileCounts(group).get(0)).isGreaterThan(tileCounts(group).get(2));
    assertThat(group.members().stream().map(member -> member.firstTile() % 2).distinct().toList())
        .containsExactly(0);
  }

  @Test
  void membersTooLargeToShareRunOneAfterAnother() {
    GroupPlan group = plan(Layers.octave(1500), tiles(10), Fallback.ONLY_WHEN_FORCED);

    assertThat(group.serialBecause().orElseThrow()).contains("bytes a tile");
    assertThat(Collections.max(tileCounts(group))).isAtMost(10);
    assertThat(tileCounts(group).stream().mapToInt(Integer::intValue).sum()).isGreaterThan(10);
  }

  @Test
  void moreMembersThanTilesRunOneAfterAnother() {
    GroupPlan group = plan(Layers.octave(1), tiles(3), Fallback.ONLY_WHEN_FORCED);

    assertThat(group.serialBecause()).hasValue("4 members cannot share 3 tiles");
  }

  @Test
  void membersRunOneAfterAnotherWhenThatIsFaster() {
    ContractionShape layer = ContractionShape.product(DType.FLOAT32, 1, 240, 240, 240);
    List<ContractionShape> pair = List.of(layer, layer);

    GroupPlan chosen = plan(pair, tiles(3), Fallback.WHEN_FASTER);
    GroupPlan forced = plan(pair, tiles(3), Fallback.ONLY_WHEN_FORCED);

    assertThat(chosen.serialBecause().orElseThrow()).contains("faster");
    assertSideBySide(forced, 3);
    assertThat(chosen.cycles()).isLessThan(forced.cycles());
  }

  @Test
  void aRepeatHitsTheCache() {
    GroupPlan first = plan(Layers.octave(1), tiles(8), Fallback.WHEN_FASTER);
    int searches = planner.searches();
    int hits = planner.hits();

    assertThat(plan(Layers.octave(1), tiles(8), Fallback.WHEN_FASTER)).isEqualTo(first);
    assertThat(planner.searches()).isEqualTo(searches);
    assertThat(planner.hits()).isGreaterThan(hits);
  }

  @Test
  void aJointPlanBeatsSeparateOnes() {
    List<ContractionShape> layers = Layers.octave(1);
    GroupPlan joint = plan(layers, tiles(100), Fallback.ONLY_WHEN_FORCED);

    StageCosts onEqualShares = StageCosts.NONE;
    long inTurn = 0;
    for (ContractionShape layer : layers) {
      onEqualShares =
          onEqualShares.alongside(planner.plan(layer, tiles(25), PlanOptions.DEFAULT).cost());
      inTurn += planner.plan(layer, tiles(100), PlanOptions.DEFAULT).cycles();
    }

    assertThat(joint.cycles()).isLessThan(onEqualShares.cycles());
    assertThat(joint.cycles()).isLessThan(inTurn);
  }

  @Test
  void membersThatNeedSerialSplitsAllTakeTheSameNumber() {
    GroupPlan group = plan(Layers.octave(1500), tiles(24), Fallback.ONLY_WHEN_FORCED);

    assertSideBySide(group, 24);
    List<Integer> counts =
        group.members().stream().map(m -> m.plan().split().serialCount()).distinct().toList();
    assertThat(counts).hasSize(1);
    assertThat(counts.get(0)).isGreaterThan(1);
  }

  @Test
  void membersReduceInSeveralStagesTogether() {
    GroupPlan group =
        plan(
            List.of(Layers.longSum(1_000_000), Layers.longSum(600_000)),
            tiles(1472),
            Fallback.WHEN_FASTER);

    assertSideBySide(group, 1472);
    for (Member member : group.members()) {
      assertThat(member.plan().fanIns().size()).isGreaterThan(1);
    }
  }
}
