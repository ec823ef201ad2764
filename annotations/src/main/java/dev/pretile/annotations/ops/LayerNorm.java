package dev.pretile.annotations.ops;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Normalises the last axes to mean 0 and variance 1, as {@code torch.nn.LayerNorm}. It owns {@code
 * weight} and {@code bias}, shaped as those axes.
 */
@Documented
@Retention(RetentionPolicy.CLASS)
@Target(ElementType.FIELD)
public @interface LayerNorm {
  /** The input. Left out, the field above. */
  String[] in() default {};

  /** The first of the axes that are normalised together; the rest follow it. */
  int axis() default -1;

  /** Added to the variance. */
  double eps() default 1e-5;

  /** Whether the layer has a {@code weight} and a {@code bias}. */
  boolean elementwiseAffine() default true;

  /** Whether the layer adds a {@code bias}. */
  boolean bias() default true;

  /** The sizes of the last axes that are normalised together, in place of {@link #axis}. */
  int[] normalizedShape() default {};
}
