package dev.pretile.annotations.ops;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/** Multiplies each element by a number. */
@Documented
@Retention(RetentionPolicy.CLASS)
@Target(ElementType.FIELD)
public @interface Scale {
  /** The input. Left out, the field above. */
  String[] in() default {};

  /** The factor. Required, here or through {@code @Bind}. */
  double by() default Double.NaN;
}
