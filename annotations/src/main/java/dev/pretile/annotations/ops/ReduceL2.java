package dev.pretile.annotations.ops;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/** The Euclidean norm over some axes. */
@Documented
@Retention(RetentionPolicy.CLASS)
@Target(ElementType.FIELD)
public @interface ReduceL2 {
  /** The input. Left out, the field above. */
  String[] in() default {};

  /** The axes to reduce. Left out, all of them. */
  int[] axes() default {};

  /** Whether what is reduced stays, with a size of 1. */
  boolean keepDims() default false;
}
