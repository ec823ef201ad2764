/** Runs compiled models on a simulated IPU. */
@NullMarked
package dev.pretile.runtime;

import org.jspecify.annotations.NullMarked;
