package dev.pretile.runtime.internal.program;

import dev.pretile.runtime.internal.kernel.Params;
import java.util.List;

/**
 * One kernel run. Views have no step.
 *
 * @param ipu for a copy between IPUs, its destination
 * @param stage its pipeline stage, or 0
 * @param plan how its work is split over tiles, for the audit
 */
public record Step(
    String name,
    String op,
    String kernel,
    Params params,
    List<Operand> inputs,
    List<Operand> outputs,
    int ipu,
    Section section,
    int stage,
    Cost cost,
    Params plan) {}
