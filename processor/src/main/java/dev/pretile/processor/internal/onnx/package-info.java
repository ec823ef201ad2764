/** Reads ONNX files and imports their graphs; no other package knows the format. */
@NullMarked
package dev.pretile.processor.internal.onnx;

import org.jspecify.annotations.NullMarked;
