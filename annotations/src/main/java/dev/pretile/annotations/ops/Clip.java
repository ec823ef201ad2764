package dev.pretile.annotations.ops;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/** Limits each element to a range. */
@Documented
@Retention(RetentionPolicy.CLASS)
@Target(ElementType.FIELD)
public @interface Clip {
  /** The input. Left out, the field above. */
  String[] in() default {};

  /** The lower bound. */
  double min() default Double.NEGATIVE_INFINITY;

  /** The upper bound. */
  double max() default Double.POSITIVE_INFINITY;
}
