/** Gives blocks with known lifetimes fixed offsets in as small an arena as it can find. */
@NullMarked
package dev.pretile.processor.internal.solver.pack;

import org.jspecify.annotations.NullMarked;
