/** What a step computes: kernel calls as programs store them, and the interface that runs them. */
@NullMarked
package dev.pretile.runtime.internal.kernel;

import org.jspecify.annotations.NullMarked;
