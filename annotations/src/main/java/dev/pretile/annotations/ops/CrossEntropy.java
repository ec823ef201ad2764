package dev.pretile.annotations.ops;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * The cross-entropy of the softmax of logits against labels, as {@code torch.nn.CrossEntropyLoss}.
 */
@Documented
@Retention(RetentionPolicy.CLASS)
@Target(ElementType.FIELD)
public @interface CrossEntropy {
  /**
   * The logits, and either integer labels without the axis of the classes or probabilities shaped
   * as the logits.
   */
  String[] in();

  /** The axis of the classes. */
  int axis() default -1;

  /** A label that adds nothing to the loss and does not count in the mean. */
  int ignoreIndex() default -100;

  /** The share of each target that is spread evenly over all classes. */
  double labelSmoothing() default 0;

  /** How the elements' losses are combined. */
  Reduction reduction() default Reduction.MEAN;
}
