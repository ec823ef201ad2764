/**
 * Ops and layers: what computes a field's tensor. Ops have the meaning that ONNX gives them at
 * opset 27. Layers own weights, which are named, laid out and initialised as in PyTorch.
 *
 * <p>An op's {@code in} names its inputs: other fields in any order of declaration, a layer's
 * weight ({@code embed.weight}), a block's result ({@code down.skip}), one of an op's several
 * results ({@code split.1}) or a tensor of the imported file. A bare name means the first result,
 * and {@code ""} skips an optional input. A negative axis counts from the last.
 */
@NullMarked
package dev.pretile.annotations.ops;

import org.jspecify.annotations.NullMarked;
