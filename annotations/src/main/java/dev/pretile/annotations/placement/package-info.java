/**
 * Where and when ops run, and where tensors live. These annotations change cycles and memory, never
 * results beyond rounding.
 */
@NullMarked
package dev.pretile.annotations.placement;

import org.jspecify.annotations.NullMarked;
