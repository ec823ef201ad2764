package dev.pretile.annotations.ops;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Normalises groups of channels within each sample, as {@code torch.nn.GroupNorm}. It owns {@code
 * weight} and {@code bias}, each {@code [channels]}.
 */
@Documented
@Retention(RetentionPolicy.CLASS)
@Target(ElementType.FIELD)
public @interface GroupNorm {
  /** The input. Left out, the field above. */
  String[] in() default {};

  /** The number of groups. Required, here or through {@code @Bind}. */
  int groups() default 0;

  /** Added to the variance. */
  double eps() default 1e-5;

  /** Whether the layer has a {@code weight} and a {@code bias}. */
  boolean affine() default true;
}
