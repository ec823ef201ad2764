package dev.pretile.annotations.ops;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/** The activation {@code x * (1 + erf(x / sqrt(2))) / 2}. */
@Documented
@Retention(RetentionPolicy.CLASS)
@Target(ElementType.FIELD)
public @interface Gelu {
  /** The input. Left out, the field above. */
  String[] in() default {};

  /** {@code "none"}, or {@code "tanh"} for the approximation that GPT-2 uses. */
  String approximate() default "none";
}
