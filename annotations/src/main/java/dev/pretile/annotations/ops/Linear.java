package dev.pretile.annotations.ops;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * A dense layer on the last axis, as {@code torch.nn.Linear}. It owns {@code weight [units, in]}
 * and {@code bias [units]}.
 */
@Documented
@Retention(RetentionPolicy.CLASS)
@Target(ElementType.FIELD)
public @interface Linear {
  /** The input. Left out, the field above. */
  String[] in() default {};

  /** The size of the result's last axis. Required, here or through {@code @Bind}. */
  int units() default 0;

  /** Whether the layer adds a {@code bias}. */
  boolean bias() default true;
}
