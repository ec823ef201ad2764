package dev.pretile.annotations.ops;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/** Removes axes of size 1. */
@Documented
@Retention(RetentionPolicy.CLASS)
@Target(ElementType.FIELD)
public @interface Squeeze {
  /** The input. Left out, the field above. */
  String[] in() default {};

  /** The axes to remove. Left out, all those of size 1. */
  int[] axes() default {};
}
