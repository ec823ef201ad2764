package dev.pretile.annotations.ops;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * A convolution of {@code [batch, in, spatial...]} over one to three axes, as {@code
 * torch.nn.Conv2d} and its kin. It owns {@code weight [channels, in / groups, kernel...]} and
 * {@code bias [channels]}.
 */
@Documented
@Retention(RetentionPolicy.CLASS)
@Target(ElementType.FIELD)
public @interface Conv {
  /** The input. Left out, the field above. */
  String[] in() default {};

  /** The result's channels. Required, here or through {@code @Bind}. */
  int channels() default 0;

  /**
   * The window's size; one value serves every spatial axis. Required, here or through
   * {@code @Bind}.
   */
  int[] kernel() default {};

  /** The window's step; one value serves every axis. */
  int[] stride() default 1;

  /**
   * The padding: one value for all sides, one for each spatial axis, or ONNX's list of all the
   * starts and then all the ends.
   */
  int[] pads() default 0;

  /** The spacing of the window's elements; one value serves every axis. */
  int[] dilation() default 1;

  /** The number of groups into which the channels are divided, each convolved apart. */
  int groups() default 1;

  /** Whether the layer adds a {@code bias}. */
  boolean bias() default true;

  /**
   * What the padding holds: {@code "zeros"}, {@code "reflect"}, {@code "replicate"} or {@code
   * "circular"}.
   */
  String paddingMode() default "zeros";
}
