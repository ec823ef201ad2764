package dev.pretile.processor.internal.solver.tiles;

import static dev.pretile.processor.internal.solver.tiles.Whole.roundUp;

import dev.pretile.processor.internal.solver.tiles.GroupPlan.Member;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Plans independent contractions to run at once on one IPU. The largest is planned first and gives
 * up tiles that gain it little; its cost is the reference that the others are fitted to, so that
 * their stages line up.
 */
public final class GroupPlanner {
  /** The tiles kept for each contraction that is still to be planned, if there are enough. */
  private static final int RESERVED_TILES = 50;

  /** How much the largest may slow down, for each other contraction, to free tiles. */
  private static final double BACK_OFF = 0.1;

  /** A contraction with the options that it is planned under. */
  public record Request(ContractionShape problem, PlanOptions options) {}

  /** When to run the members one after another. */
  public enum Fallback {
    WHEN_FASTER,
    ONLY_WHEN_FORCED
  }

  /** Tiles to hold back for each request, and the back-off to try with them. */
  private record Strategy(List<Integer> reserved, double backOff) {}

  private final ContractionPlanner planner;
  private final TilePool target;
  private final List<Request> requests;

  /** Indices of the requests: the largest, and then the rest from the smallest up. */
  private final List<Integer> order;

  private String obstacle = "";

  private GroupPlanner(ContractionPlanner planner, TilePool target, List<Request> requests) {
    this.planner = planner;
    this.target = target;
    this.requests = requests;
    this.order =
        IntStream.range(0, requests.size())
            .boxed()
            .sorted(Comparator.comparingLong(i -> requests.get(i).problem().macs()))
            .collect(Collectors.toCollection(ArrayList::new));
    Collections.rotate(order, 1);
  }

  public static GroupPlan plan(
      ContractionPlanner planner, TilePool target, List<Request> requests, Fallback fallback) {
    return new GroupPlanner(planner, target, requests).choose(fallback);
  }

  /** Plans each request alone, on all the tiles. */
  public static GroupPlan serial(
      ContractionPlanner planner, TilePool target, List<Request> requests, String reason) {
    return new GroupPlanner(planner, target, requests).serial(reason);
  }

  private GroupPlan serial(String reason) {
    return new GroupPlan(separately(), Optional.of(reason));
  }

  private GroupPlan choose(Fallback fallback) {
    if (requests.size() == 1) {
      return new GroupPlan(separately(), Optional.empty());
    }
    if (target.tiles() < requests.size()) {
      return serial(requests.size() + " members cannot share " + target.tiles() + " tiles");
    }
    Optional<GroupPlan> joint =
        strategies()
            .map(this::share)
            .flatMap(Optional::stream)
            .min(Comparator.comparingLong(GroupPlan::cycles));
    if (joint.isEmpty()) {
      return serial(obstacle);
    }
    long together = joint.get().cycles();
    if (fallback == Fallback.ONLY_WHEN_FORCED) {
      return joint.get();
    }
    List<Member> separate = separately();
    long apart = separate.stream().mapToLong(member -> member.plan().cycles()).sum();
    String reason = "that is faster, at " + apart + " cycles against " + together;
    return apart < together ? new GroupPlan(separate, Optional.of(reason)) : joint.get();
  }

  private List<Member> separately() {
    return requests.stream()
        .map(r -> new Member(planner.plan(r.problem(), target, r.options()), 0))
        .toList();
  }

  /**
   * A fixed reserve suits members that are all small; one by work suits those that fill the chip.
   */
  private Stream<Strategy> strategies() {
    int count = requests.size();
    int buses = target.tiles() / bus();
    List<Integer> fixed =
        Collections.nCopies(count, Math.min(RESERVED_TILES, buses / count * bus()));
    double macs = requests.stream().mapToDouble(request -> request.problem().macs()).sum();
    List<Integer> byWork =
        requests.stream()
            .map(
                request ->
                    bus() * (1 + (int) ((buses - count) * (request.problem().macs() / macs))))
            .toList();
    double backOff = BACK_OFF * (count - 1);
    return Stream.of(
        new Strategy(fixed, backOff), new Strategy(byWork, backOff), new Strategy(byWork, 0));
  }

  /** Members get whole buses, if there is one for each. */
  private int bus() {
    return target.tiles() >= requests.size() * ChipFigures.TILES_PER_BUS
        ? ChipFigures.TILES_PER_BUS
        : 1;
  }

  private Optional<GroupPlan> share(Strategy strategy) {
    Map<Integer, Member> members = new TreeMap<>();
    int heldBack = strategy.reserved().stream().mapToInt(Integer::intValue).sum();
    int firstTile = 0;
    StageCosts reference = StageCosts.NONE;
    int turns = 0;
    for (int index : order) {
      heldBack -= strategy.reserved().get(index);
      TilePool free = target.withTiles(target.tiles() - firstTile - heldBack);
      Request request = requests.get(index);
      Optional<ContractionPlan> found =
          members.isEmpty()
              ? reference(request, free, strategy.backOff())
              : planner.plan(
                  request.problem(),
                  free,
                  request.options(),
                  new Goal.Alongside(reference, turns, heldBack == 0));
      if (found.isEmpty()) {
        return blocked(
            "a member is too small for the " + turns + " serial steps that the largest needs");
      }
      ContractionPlan plan = found.get();
      if (plan.tileBytes() > target.chip().tileBytes()) {
        return blocked(
            "on its share of the tiles a member needs "
                + plan.tileBytes()
                + " bytes a tile, of "
                + target.chip().tileBytes());
      }
      members.put(index, new Member(plan, firstTile));
      firstTile += (int) roundUp(plan.tiles(), bus());
      reference = reference.alongside(plan.cost());
      turns = plan.split().serialCount();
    }
    return Optional.of(new GroupPlan(List.copyOf(members.values()), Optional.empty()));
  }

  private Optional<ContractionPlan> reference(Request request, TilePool free, double backOff) {
    long fastest = planner.plan(request.problem(), free, request.options()).cycles();
    return planner.plan(
        request.problem(),
        free,
        request.options(),
        new Goal.FewestTiles((long) (fastest * (1 + backOff))));
  }

  private Optional<GroupPlan> blocked(String reason) {
    obstacle = reason;
    return Optional.empty();
  }
}
