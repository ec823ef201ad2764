/** The annotation processor, and the list of the compiler's passes. */
@NullMarked
package dev.pretile.processor.internal;

import org.jspecify.annotations.NullMarked;
