package dev.pretile.annotations.placement;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/** Writes a tensor to a row of a buffer in streaming memory. The field's type is {@code Void}. */
@Documented
@Retention(RetentionPolicy.CLASS)
@Target(ElementType.FIELD)
public @interface RemoteStore {
  /**
   * The tensor and, optionally, an integer scalar that gives the row (else 0). Left out, the field
   * above.
   */
  String[] in() default {};

  /** The number that identifies the buffer. */
  int buffer();

  /**
   * The buffer's rows; the largest count given for it holds. Left out, enough for its constant
   * rows, or 64 if a call chooses one.
   */
  int rows() default 0;
}
