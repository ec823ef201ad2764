/** The values view of a program: each step runs whole, in the memory of the IPU that owns it. */
@NullMarked
package dev.pretile.runtime.internal.exec;

import org.jspecify.annotations.NullMarked;
