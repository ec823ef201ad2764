package dev.pretile.processor.internal.primitive;

/** A sum of products that can finish its results with an {@link Epilogue}. */
public sealed interface Contraction extends Differentiable permits MatMul, Conv {

  Epilogue epilogue();

  Contraction with(Epilogue other);

  /** The axis of the result along which a bias runs; a negative one counts from the end. */
  int channelAxis();
}
