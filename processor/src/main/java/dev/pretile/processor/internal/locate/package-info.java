/**
 * Decides where each tensor is kept, and reshapes the work on those that are sharded or too large
 * for the chip.
 */
@NullMarked
package dev.pretile.processor.internal.locate;

import org.jspecify.annotations.NullMarked;
