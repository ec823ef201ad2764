package dev.pretile.annotations.ops;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/** The largest element of each window of {@code [batch, channels, spatial...]}. */
@Documented
@Retention(RetentionPolicy.CLASS)
@Target(ElementType.FIELD)
public @interface MaxPool {
  /** The input. Left out, the field above. */
  String[] in() default {};

  /**
   * The window's size; one value serves every spatial axis. Required, here or through
   * {@code @Bind}.
   */
  int[] kernel() default {};

  /** The window's step; one value serves every axis. Left out, the kernel. */
  int[] stride() default {};

  /**
   * The padding: one value for all sides, one for each spatial axis, or ONNX's list of all the
   * starts and then all the ends.
   */
  int[] pads() default 0;

  /** The spacing of the window's elements; one value serves every axis. */
  int[] dilation() default 1;

  /** Whether the result's size is rounded up, so that a last partial window counts. */
  boolean ceilMode() default false;
}
