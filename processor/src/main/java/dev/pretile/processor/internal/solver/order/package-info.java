/** Orders the ops of an abstract graph by priorities, ties, and the peak and sum of live bytes. */
@NullMarked
package dev.pretile.processor.internal.solver.order;

import org.jspecify.annotations.NullMarked;
