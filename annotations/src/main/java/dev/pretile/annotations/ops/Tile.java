package dev.pretile.annotations.ops;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/** Repeats the whole tensor along each axis. */
@Documented
@Retention(RetentionPolicy.CLASS)
@Target(ElementType.FIELD)
public @interface Tile {
  /** The input. Left out, the field above. */
  String[] in() default {};

  /** The number of copies for each axis. Required, here or through {@code @Bind}. */
  int[] repeats() default {};
}
