/** Notices when a file that a model was compiled from has changed since. */
@NullMarked
package dev.pretile.runtime.internal.source;

import org.jspecify.annotations.NullMarked;
