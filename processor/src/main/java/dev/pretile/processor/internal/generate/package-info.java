/** Writes the typed Java class through which users call a compiled model. */
@NullMarked
package dev.pretile.processor.internal.generate;

import org.jspecify.annotations.NullMarked;
