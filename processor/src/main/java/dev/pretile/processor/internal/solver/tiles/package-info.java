/** Chip figures, the cost model built on them, and the search for a split of work over tiles. */
@NullMarked
package dev.pretile.processor.internal.solver.tiles;

import org.jspecify.annotations.NullMarked;
