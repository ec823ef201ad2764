/** What the compiler tells the user, as values that know nothing of javac. */
@NullMarked
package dev.pretile.processor.internal.diagnostic;

import org.jspecify.annotations.NullMarked;
