package dev.pretile.annotations.ops;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/** Adds elements at the starts and ends of axes. */
@Documented
@Retention(RetentionPolicy.CLASS)
@Target(ElementType.FIELD)
public @interface Pad {
  /** The input. Left out, the field above. */
  String[] in() default {};

  /**
   * The counts at the start of every axis, and then those at the end. Required, here or through
   * {@code @Bind}.
   */
  int[] pads() default {};

  /** The axes that {@link #pads} covers. Left out, all of them. */
  int[] axes() default {};

  /** {@code "constant"}, {@code "reflect"}, {@code "edge"} or {@code "wrap"}. */
  String mode() default "constant";

  /** The value added in the constant mode. */
  double value() default 0;
}
