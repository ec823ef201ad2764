/** Decides each node's IPU and pipeline stage, and moves tensors between them. */
@NullMarked
package dev.pretile.processor.internal.place;

import org.jspecify.annotations.NullMarked;
