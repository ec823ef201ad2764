package dev.pretile.annotations.placement;

import dev.pretile.annotations.DType;
import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/** Reads a row of a buffer in streaming memory. */
@Documented
@Retention(RetentionPolicy.CLASS)
@Target(ElementType.FIELD)
public @interface RemoteLoad {
  /** An integer scalar that gives the row. Left out, the row is 0. */
  String[] in() default {};

  /** The number that identifies the buffer. */
  int buffer();

  /**
   * The buffer's rows; the largest count given for it holds. Left out, enough for its constant
   * rows, or 64 if a call chooses one.
   */
  int rows() default 0;

  /**
   * A row's shape. Left out, that of the tensor which a {@link RemoteStore} writes to the buffer.
   */
  String shape() default "";

  /** The element type, where {@link #shape} is given. */
  DType type() default DType.FLOAT32;
}
