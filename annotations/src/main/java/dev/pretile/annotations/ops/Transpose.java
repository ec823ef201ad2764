package dev.pretile.annotations.ops;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/** Reorders the axes. */
@Documented
@Retention(RetentionPolicy.CLASS)
@Target(ElementType.FIELD)
public @interface Transpose {
  /** The input. Left out, the field above. */
  String[] in() default {};

  /** For each axis of the result, the input's axis. Left out, the axes are reversed. */
  int[] perm() default {};
}
