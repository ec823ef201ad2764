package dev.pretile.annotations.ops;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/** Keeps a triangle of the last two axes and zeroes the rest. */
@Documented
@Retention(RetentionPolicy.CLASS)
@Target(ElementType.FIELD)
public @interface Trilu {
  /** The input. Left out, the field above. */
  String[] in() default {};

  /** Whether the upper triangle is kept, or the lower. */
  boolean upper() default true;

  /** The diagonal that bounds it: 0 is the main one, and those above are positive. */
  int k() default 0;
}
