package dev.pretile.annotations;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/** A fixed tensor. It takes {@link #fill}, {@link #values} or its entry in the weights file. */
@Documented
@Retention(RetentionPolicy.CLASS)
@Target(ElementType.FIELD)
public @interface Constant {
  /**
   * The shape: integer expressions of {@code + - * /}, brackets and named sizes, separated by
   * commas, such as {@code "batch, 2 * width"}. {@code ""} is a scalar. Left out, it is a scalar,
   * or a vector of the {@link #values} if there are several.
   */
  String value() default "";

  /** The element type. */
  DType type() default DType.FLOAT32;

  /** The value of every element. */
  double fill() default Double.NaN;

  /** The elements, in row-major order. */
  double[] values() default {};
}
