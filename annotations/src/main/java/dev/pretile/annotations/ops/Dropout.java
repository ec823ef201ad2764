package dev.pretile.annotations.ops;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * In {@code train}, zeroes elements at random, from the model's seed, and scales the rest by {@code
 * 1 / (1 - p)}. In {@code run} it changes nothing.
 */
@Documented
@Retention(RetentionPolicy.CLASS)
@Target(ElementType.FIELD)
public @interface Dropout {
  /** The input. Left out, the field above. */
  String[] in() default {};

  /** The probability that an element is zeroed. */
  double p() default 0.5;
}
