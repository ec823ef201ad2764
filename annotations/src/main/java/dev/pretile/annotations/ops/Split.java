package dev.pretile.annotations.ops;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Cuts a tensor along an axis into {@code field.0}, {@code field.1} and so on. Give {@link
 * #outputs} or {@link #sizes}.
 */
@Documented
@Retention(RetentionPolicy.CLASS)
@Target(ElementType.FIELD)
public @interface Split {
  /** The input. Left out, the field above. */
  String[] in() default {};

  /** The axis. */
  int axis() default 0;

  /** The number of equal parts. The last is smaller if the axis does not divide. */
  int outputs() default 0;

  /** The size of each part. */
  int[] sizes() default {};
}
