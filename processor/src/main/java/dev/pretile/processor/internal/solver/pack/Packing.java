package dev.pretile.processor.internal.solver.pack;

import java.util.List;

/**
 * Offsets at which no two blocks that are live together overlap.
 *
 * @param offsets one for each block, in the order given
 * @param size the top of the highest block
 * @param lowerBound the most that is live at one time, with each size rounded up to the alignment
 */
public record Packing(List<Long> offsets, long size, long lowerBound) {}
