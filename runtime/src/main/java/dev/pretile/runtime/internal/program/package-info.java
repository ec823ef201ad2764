/** The compiled form of a model, as the runtime holds it, and its reader. */
@NullMarked
package dev.pretile.runtime.internal.program;

import org.jspecify.annotations.NullMarked;
