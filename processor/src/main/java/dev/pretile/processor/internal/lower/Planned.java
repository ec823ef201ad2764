package dev.pretile.processor.internal.lower;

import dev.pretile.processor.internal.allocate.Allocation;
import dev.pretile.processor.internal.ir.Graph;
import dev.pretile.processor.internal.plan.Plan;
import dev.pretile.processor.internal.plan.TileMemory;
import dev.pretile.processor.internal.schedule.Schedule;

/** A graph with every decision about it made. */
public record Planned(Plan plan, Schedule schedule, Allocation allocation, TileMemory tileMemory) {

  public Graph graph() {
    return schedule.graph();
  }
}
