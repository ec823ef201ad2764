/** Ops under their ONNX names, each defined once by its expansion into primitives. */
@NullMarked
package dev.pretile.processor.internal.op;

import org.jspecify.annotations.NullMarked;
