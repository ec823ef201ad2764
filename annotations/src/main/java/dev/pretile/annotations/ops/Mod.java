package dev.pretile.annotations.ops;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/** The remainder of {@code a / b} for each element, with broadcasting. */
@Documented
@Retention(RetentionPolicy.CLASS)
@Target(ElementType.FIELD)
public @interface Mod {
  /** The two operands, {@code a} and {@code b}. */
  String[] in();

  /** Whether the result takes the dividend's sign instead of the divisor's. Floats need true. */
  boolean fmod() default false;
}
