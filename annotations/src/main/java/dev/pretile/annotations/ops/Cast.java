package dev.pretile.annotations.ops;

import dev.pretile.annotations.DType;
import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/** Converts each element to another type. */
@Documented
@Retention(RetentionPolicy.CLASS)
@Target(ElementType.FIELD)
public @interface Cast {
  /** The input. Left out, the field above. */
  String[] in() default {};

  /** The new type. */
  DType to();
}
