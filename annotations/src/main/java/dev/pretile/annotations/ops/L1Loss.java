package dev.pretile.annotations.ops;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/** The loss {@code lambda * |x|} or, with targets, {@code lambda * |x - target|}. */
@Documented
@Retention(RetentionPolicy.CLASS)
@Target(ElementType.FIELD)
public @interface L1Loss {
  /** The input and, optionally, the targets. Left out, the field above. */
  String[] in() default {};

  /** The factor. */
  double lambda() default 1;

  /** How the elements' losses are combined. */
  Reduction reduction() default Reduction.MEAN;
}
