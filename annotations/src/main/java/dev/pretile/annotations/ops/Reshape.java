package dev.pretile.annotations.ops;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/** The same elements, in row-major order, under another shape. */
@Documented
@Retention(RetentionPolicy.CLASS)
@Target(ElementType.FIELD)
public @interface Reshape {
  /** The input. Left out, the field above. */
  String[] in() default {};

  /**
   * The new shape, such as {@code "batch, 2 * width"}. One size may be -1, for whatever remains; 0
   * copies the input's size on that axis.
   */
  String to();
}
