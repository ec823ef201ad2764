package dev.pretile.annotations.ops;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/** Running sums along an axis. */
@Documented
@Retention(RetentionPolicy.CLASS)
@Target(ElementType.FIELD)
public @interface CumSum {
  /** The input. Left out, the field above. */
  String[] in() default {};

  /** The axis. */
  int axis() default 0;

  /** Whether each sum leaves out its own element. */
  boolean exclusive() default false;

  /** Whether the sums run from the end. */
  boolean reverse() default false;
}
