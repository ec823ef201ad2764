package dev.pretile.processor.internal.solver.tiles;

import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/** Plans contractions, and remembers each answer for when the same question comes again. */
public final class ContractionPlanner {
  private record Question(
      ContractionShape problem, TilePool target, PlanOptions options, Goal goal) {}

  private final Map<Question, Optional<ContractionPlan>> cache = new HashMap<>();
  private int hits;

  /** The fastest plan within the options' memory. Only if none fits a tile does it exceed one. */
  public ContractionPlan plan(ContractionShape problem, TilePool target, PlanOptions options) {
    return plan(problem, target, options, new Goal.Fastest()).orElseThrow();
  }

  /** Empty if the problem cannot take the serial count that the goal requires. */
  Optional<ContractionPlan> plan(
      ContractionShape problem, TilePool target, PlanOptions options, Goal goal) {
    Question question = new Question(problem, target, options, goal);
    if (cache.containsKey(question)) {
      hits++;
    }
    return cache.computeIfAbsent(question, ContractionPlanner::search);
  }

  /** The questions that the cache answered. */
  public int hits() {
    return hits;
  }

  /** The questions that needed a search. */
  public int searches() {
    return cache.size();
  }

  private static Optional<ContractionPlan> search(Question question) {
    SplitSearch search =
        new SplitSearch(
            question.problem(), question.target(), question.options().multiStageReduction());
    int tileBytes = question.target().chip().tileBytes();
    long limit = (long) (question.options().memoryShare() * tileBytes);
    Optional<ContractionPlan> plan =
        limit == 0 ? Optional.empty() : search.best(question.goal(), limit);
    if (plan.isPresent()) {
      return plan;
    }
    long least = search.leastBytes(question.goal().serialCount());
    return least == Long.MAX_VALUE
        ? Optional.empty()
        : search.best(question.goal(), relaxed(limit, least, tileBytes));
  }

  /**
   * Doubles a limit until some plan meets it, but passes a tile's memory only as far as it must.
   */
  private static long relaxed(long limit, long least, int tileBytes) {
    long doubled = limit;
    while (doubled > 0 && doubled < least) {
      doubled *= 2;
    }
    return Math.max(least, Math.min(doubled, tileBytes));
  }
}
