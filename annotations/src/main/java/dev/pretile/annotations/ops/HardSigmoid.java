package dev.pretile.annotations.ops;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * The activation {@code max(0, min(1, alpha * x + beta))}. PyTorch's has {@code alpha = 1.0 / 6}.
 */
@Documented
@Retention(RetentionPolicy.CLASS)
@Target(ElementType.FIELD)
public @interface HardSigmoid {
  /** The input. Left out, the field above. */
  String[] in() default {};

  /** The slope. */
  double alpha() default 0.2;

  /** The value at 0. */
  double beta() default 0.5;
}
