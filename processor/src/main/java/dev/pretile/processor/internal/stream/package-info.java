/**
 * Adds the loads and stores of tensors that are kept away from the compute tiles to a scheduled
 * graph.
 */
@NullMarked
package dev.pretile.processor.internal.stream;

import org.jspecify.annotations.NullMarked;
