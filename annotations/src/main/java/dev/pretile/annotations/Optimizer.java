package dev.pretile.annotations;

/** The rule by which {@link Train} updates weights. */
public enum Optimizer {
  /** Gradient descent with optional momentum, as {@code torch.optim.SGD}. */
  SGD,
  /** Adam with weight decay added to the gradient, as {@code torch.optim.Adam}. */
  ADAM,
  /** Adam with decoupled weight decay, as {@code torch.optim.AdamW}. */
  ADAMW,
  /** {@link #ADAMW}'s step, scaled for each tensor by the ratio of its norm to the step's. */
  LAMB
}
