package dev.pretile.annotations;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * A trainable tensor. Unless it is filled or read from the weights file, it starts uniform within
 * {@code ±1 / sqrt(n)}, where n is the product of its sizes after the first (for a vector, its
 * length).
 */
@Documented
@Retention(RetentionPolicy.CLASS)
@Target(ElementType.FIELD)
public @interface Weight {
  /**
   * The shape: integer expressions of {@code + - * /}, brackets and named sizes, separated by
   * commas, such as {@code "batch, 2 * width"}. {@code ""} is a scalar.
   */
  String value();

  /** The element type. */
  DType type() default DType.FLOAT32;

  /** The starting value of every element. */
  double fill() default Double.NaN;
}
