package dev.pretile.annotations.ops;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Computes {@code alpha * a · b + beta * c} for matrices. With {@code transB}, it applies another
 * layer's {@code [out, in]} weight.
 */
@Documented
@Retention(RetentionPolicy.CLASS)
@Target(ElementType.FIELD)
public @interface Gemm {
  /** {@code a}, {@code b} and, optionally, {@code c}. */
  String[] in();

  /** The product's factor. */
  double alpha() default 1;

  /** The factor of {@code c}. */
  double beta() default 1;

  /** Whether {@code a} is transposed first. */
  boolean transA() default false;

  /** Whether {@code b} is transposed first. */
  boolean transB() default false;
}
