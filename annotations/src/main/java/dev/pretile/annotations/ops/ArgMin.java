package dev.pretile.annotations.ops;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/** The index of the smallest element along an axis, as {@code INT64}. */
@Documented
@Retention(RetentionPolicy.CLASS)
@Target(ElementType.FIELD)
public @interface ArgMin {
  /** The input. Left out, the field above. */
  String[] in() default {};

  /** The axis to reduce. */
  int axis() default 0;

  /** Whether what is reduced stays, with a size of 1. */
  boolean keepDims() default false;

  /** Whether the last of several equal elements wins, instead of the first. */
  boolean selectLastIndex() default false;
}
