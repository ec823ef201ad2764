package dev.pretile.annotations.ops;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * The k largest elements along an axis, in order ({@code field.0}), and their indices ({@code
 * field.1}).
 */
@Documented
@Retention(RetentionPolicy.CLASS)
@Target(ElementType.FIELD)
public @interface TopK {
  /** The input. Left out, the field above. */
  String[] in() default {};

  /** How many to take. Required, here or through {@code @Bind}. */
  int k() default 0;

  /** The axis. */
  int axis() default -1;

  /** If false, takes the smallest. */
  boolean largest() default true;
}
