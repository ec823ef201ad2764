package dev.pretile.annotations.ops;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/** The activation {@code x * sigmoid(alpha * x)}. */
@Documented
@Retention(RetentionPolicy.CLASS)
@Target(ElementType.FIELD)
public @interface Swish {
  /** The input. Left out, the field above. */
  String[] in() default {};

  /** The factor inside the sigmoid. */
  double alpha() default 1;
}
