package dev.pretile.annotations.ops;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Takes a range of each of some axes. Negative bounds count from the end, and bounds past the end
 * stop there.
 */
@Documented
@Retention(RetentionPolicy.CLASS)
@Target(ElementType.FIELD)
public @interface Slice {
  /** The input. Left out, the field above. */
  String[] in() default {};

  /** The first index on each axis. Required, here or through {@code @Bind}. */
  int[] starts() default {};

  /**
   * The index at which each range stops, which is not included. Required, here or through
   * {@code @Bind}.
   */
  int[] ends() default {};

  /** The axes. Left out, the first ones. */
  int[] axes() default {};

  /** The step on each axis. Left out, 1. */
  int[] steps() default {};
}
