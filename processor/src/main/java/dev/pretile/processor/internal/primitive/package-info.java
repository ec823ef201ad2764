/** The few operations that have kernels, each with its shape rule, work and gradient. */
@NullMarked
package dev.pretile.processor.internal.primitive;

import org.jspecify.annotations.NullMarked;
