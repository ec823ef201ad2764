package dev.pretile.annotations.ops;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/** The activation {@code x < 0 ? alpha * (exp(x) - 1) : x}. */
@Documented
@Retention(RetentionPolicy.CLASS)
@Target(ElementType.FIELD)
public @interface Elu {
  /** The input. Left out, the field above. */
  String[] in() default {};

  /** The factor for negative inputs. */
  double alpha() default 1;
}
