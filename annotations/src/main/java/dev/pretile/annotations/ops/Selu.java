package dev.pretile.annotations.ops;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/** The activation {@code 1.0507 * (x > 0 ? x : 1.6733 * (exp(x) - 1))}. */
@Documented
@Retention(RetentionPolicy.CLASS)
@Target(ElementType.FIELD)
public @interface Selu {
  /** The input. Left out, the field above. */
  String[] in() default {};
}
