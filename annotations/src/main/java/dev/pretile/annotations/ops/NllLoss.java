package dev.pretile.annotations.ops;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/** The negative log-likelihood of labels, as {@code torch.nn.NLLLoss}. */
@Documented
@Retention(RetentionPolicy.CLASS)
@Target(ElementType.FIELD)
public @interface NllLoss {
  /** Log-probabilities, and integer labels without the axis of the classes. */
  String[] in();

  /** The axis of the classes. */
  int axis() default -1;

  /** A label that adds nothing to the loss and does not count in the mean. */
  int ignoreIndex() default -100;

  /** How the elements' losses are combined. */
  Reduction reduction() default Reduction.MEAN;
}
