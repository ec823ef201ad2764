/** Plain kernels for every element type, whose bits are the same on every JDK. */
@NullMarked
package dev.pretile.runtime.internal.kernel.reference;

import org.jspecify.annotations.NullMarked;
