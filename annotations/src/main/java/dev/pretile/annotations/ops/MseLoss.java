package dev.pretile.annotations.ops;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/** The squared difference of predictions and targets, as {@code torch.nn.MSELoss}. */
@Documented
@Retention(RetentionPolicy.CLASS)
@Target(ElementType.FIELD)
public @interface MseLoss {
  /** The predictions and the targets. */
  String[] in();

  /** How the elements' losses are combined. */
  Reduction reduction() default Reduction.MEAN;
}
