package dev.pretile.annotations.ops;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/** Reshapes to a matrix. By default it keeps the first axis and joins the rest. */
@Documented
@Retention(RetentionPolicy.CLASS)
@Target(ElementType.FIELD)
public @interface Flatten {
  /** The input. Left out, the field above. */
  String[] in() default {};

  /** The axes before this one make the rows, and the others the columns. */
  int axis() default 1;
}
