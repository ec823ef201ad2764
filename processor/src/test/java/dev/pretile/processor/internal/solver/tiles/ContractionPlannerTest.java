package dev.pretile.processor.internal.solver.tiles;

import static com.google.common.truth.Truth.assertThat;
import static dev.pretile.processor.internal.solver.tiles.Layers.tiles;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.pretile.annotations.DType;
import dev.pretile.annotations.placement.Chip;
import java.util.List;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;

class ContractionPlannerTest {
  private static final TilePool CHIP = TilePool.of(Chip.GC200);
  private static final ContractionShape LARGE =
      ContractionShape.product(DType.FLOAT32, 1, 1024, 1024, 1024);

  private final ContractionPlanner planner = new ContractionPlanner();

  private ContractionPlan plan(ContractionShape problem, TilePool target) {
    return planner.plan(problem, target, PlanOptions.DEFAULT);
  }

  @Test
  void aRepeatHitsTheCache() {
    ContractionPlan first = plan(Layers.convolution(1, 8, 8, 10), tiles(8));
    ContractionPlan second = plan(Layers.convolution(1, 8, 8, 10), tiles(8));

    assertThat(second).isSameInstanceAs(first);
    assertThat(planner.hits()).isEqualTo(1);
    assertThat(planner.searches()).isEqualTo(1);
  }

  @Test
  void anotherTargetOrOptionMissesTheCache() {
    ContractionShape layer = Layers.convolution(1, 8, 8, 10);
    plan(layer, tiles(8));
    plan(layer, tiles(9));
    plan(layer, TilePool.of(Chip.GC2).withTiles(8));
    planner.plan(layer, tiles(8), PlanOptions.DEFAULT.withMemoryShare(0.5));

    assertThat(planner.hits()).isEqualTo(0);
  }

  @Test
  void stepsThatAreNeverTakenDoNotTellProblemsApart() {
    assertThat(Slide.of(5, 1, 5, 1, 3)).isEqualTo(Slide.of(5, 1, 5, 1, 1));
    assertThat(Slide.of(3, 3, 1, 2, 1)).isEqualTo(Slide.of(3, 3, 1, 1, 1));
  }

  @Test
  void aSmallerShareOfMemoryIsMetBySerialSplitsAndCostsCycles() {
    ContractionPlan roomy = plan(LARGE, tiles(64));
    ContractionPlan tight =
        planner.plan(LARGE, tiles(64), PlanOptions.DEFAULT.withMemoryShare(0.25));

    assertThat(tight.tileBytes()).isAtMost((long) (0.25 * CHIP.chip().tileBytes()));
    assertThat(tight.split().serialCount()).isGreaterThan(roomy.split().serialCount());
    assertThat(tight.cycles()).isGreaterThan(roomy.cycles());
  }

  @Test
  void aShareOfZeroGivesTheLeastMemory() {
    ContractionPlan least = planner.plan(LARGE, tiles(64), PlanOptions.DEFAULT.withMemoryShare(0));
    ContractionPlan tight =
        planner.plan(LARGE, tiles(64), PlanOptions.DEFAULT.withMemoryShare(0.25));

    assertThat(least.tileBytes()).isLessThan(tight.tileBytes());
  }

  @Test
  void aShareThatNoPlanMeetsIsDoubledUntilOneDoes() {
    long least = planner.plan(LARGE, tiles(4), PlanOptions.DEFAULT.withMemoryShare(0)).tileBytes();
    double tooSmall = least / 5.0 / CHIP.chip().tileBytes();

    ContractionPlan plan =
        planner.plan(LARGE, tiles(4), PlanOptions.DEFAULT.withMemoryShare(tooSmall));

    assertThat(plan.tileBytes()).isAtLeast(least);
    assertThat(plan.tileBytes()).isLessThan(2 * least);
  }

  @Test
  void aShareOutsideZeroToOneIsRefused() {
    assertThrows(IllegalArgumentException.class, () -> PlanOptions.DEFAULT.withMemoryShare(1.5));
    assertThrows(
        IllegalArgumentException.class, () -> PlanOptions.DEFAULT.withMemoryShare(Double.NaN));
  }

  @Test
  void aReductionTakesSeveralStagesWhereThatPays() {
    ContractionPlan staged = plan(Layers.longSum(1_000_000), CHIP);
    ContractionPlan single =
        planner.plan(Layers.longSum(1_000_000), CHIP, new PlanOptions(0.6, false));

    assertThat(staged.fanIns().size()).isGreaterThan(1);
    assertThat(single.fanIns()).hasSize(1);
    assertThat(staged.cycles()).isLessThan(single.cycles());
  }

  @Test
  void aReductionOfManyResultsTakesOneStage() {
    ContractionPlan plan = plan(ContractionShape.product(DType.FLOAT16, 1, 512, 16384, 512), CHIP);

    assertThat(plan.split().partials()).isAtLeast(16);
    assertThat(plan.fanIns()).hasSize(1);
  }

  @Test
  void theMethodSuitsTheShape() {
    assertThat(plan(LARGE, CHIP).method()).isAnyOf(Method.MATRIX, Method.MATRIX_SWAPPED);
    assertThat(plan(Layers.convolution(1, 224, 3, 64), tiles(64)).method())
        .isEqualTo(Method.MATRIX_UNROLLED);
    assertThat(plan(Layers.convolution(512, 14, 1, 1), tiles(64)).method())
        .isEqualTo(Method.VECTOR_LANES);
    assertThat(plan(ContractionShape.product(DType.FLOAT32, 1, 1, 4096, 512), tiles(64)).method())
        .isEqualTo(Method.VECTOR_DOT);
  }

  @Test
  void float16IsFasterAndIntegersSlowerThanFloat32() {
    long single = plan(LARGE, CHIP).cycles();

    assertThat(plan(ContractionShape.product(DType.FLOAT16, 1, 1024, 1024, 1024), CHIP).cycles())
        .isLessThan(single);
    assertThat(plan(ContractionShape.product(DType.INT32, 1, 1024, 1024, 1024), CHIP).cycles())
        .isGreaterThan(single);
  }

  @Property(tries = 60, seed = "4")
  void aPlanFitsItsTargetAndNeverBeatsThePeak(
      @ForAll Chip chip,
      @ForAll @IntRange(min = 16, max = 1216) int tileCount,
      @ForAll @IntRange(min = 3, max = 60) int size,
      @ForAll @IntRange(min = 1, max = 300) int in,
      @ForAll @IntRange(min = 1, max = 300) int out) {
    TilePool target = TilePool.of(chip).withTiles(tileCount);
    ContractionShape forward = Layers.convolution(1, size, in, out);
    for (ContractionShape pass :
        List.of(forward, forward.inputGradient(), forward.weightGradient())) {
      ContractionPlan plan = plan(pass, target);

      assertThat(plan.tiles()).isAtMost(tileCount);
      assertThat(plan.tileBytes()).isAtMost(target.chip().tileBytes());
      assertThat(plan.cycles() * plan.tiles() * target.chip().singleUnit().macsPerCycle())
          .isAtLeast(forward.macs());
    }
  }
}
