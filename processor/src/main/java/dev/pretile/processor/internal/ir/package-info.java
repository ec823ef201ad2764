/** The immutable, typed graph that every pass reads and rebuilds. */
@NullMarked
package dev.pretile.processor.internal.ir;

import org.jspecify.annotations.NullMarked;
