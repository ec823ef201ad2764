/** How tensors and work lie on tiles: what the compiler decides and the audit holds it to. */
@NullMarked
package dev.pretile.runtime.internal.tiling;

import org.jspecify.annotations.NullMarked;
