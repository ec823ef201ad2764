/** Decides the order of a graph's nodes, and which of them are mere views. */
@NullMarked
package dev.pretile.processor.internal.schedule;

import org.jspecify.annotations.NullMarked;
