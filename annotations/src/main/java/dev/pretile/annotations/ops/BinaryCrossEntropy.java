package dev.pretile.annotations.ops;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/** The cross-entropy of probabilities against targets from 0 to 1, as {@code torch.nn.BCELoss}. */
@Documented
@Retention(RetentionPolicy.CLASS)
@Target(ElementType.FIELD)
public @interface BinaryCrossEntropy {
  /** The predictions and the targets. */
  String[] in();

  /** Whether the predictions are logits, as for {@code torch.nn.BCEWithLogitsLoss}. */
  boolean logits() default false;

  /** How the elements' losses are combined. */
  Reduction reduction() default Reduction.MEAN;
}
