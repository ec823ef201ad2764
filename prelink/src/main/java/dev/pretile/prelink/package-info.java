/** Does ahead of time the linking that a fresh JVM would do for lambdas and records. */
@NullMarked
package dev.pretile.prelink;

import org.jspecify.annotations.NullMarked;
