package dev.pretile.annotations.ops;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/** Broadcasts to a larger shape. */
@Documented
@Retention(RetentionPolicy.CLASS)
@Target(ElementType.FIELD)
public @interface Expand {
  /** The input. Left out, the field above. */
  String[] in() default {};

  /** The shape, such as {@code "batch, tokens, width"}. */
  String to();
}
