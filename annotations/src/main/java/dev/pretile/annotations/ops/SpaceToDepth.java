package dev.pretile.annotations.ops;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/** Moves square blocks of pixels of {@code [batch, channels, height, width]} into channels. */
@Documented
@Retention(RetentionPolicy.CLASS)
@Target(ElementType.FIELD)
public @interface SpaceToDepth {
  /** The input. Left out, the field above. */
  String[] in() default {};

  /** A block's side. Required, here or through {@code @Bind}. */
  int blockSize() default 0;
}
