package dev.pretile.annotations.ops;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Divides the last axes by their root mean square, as {@code torch.nn.RMSNorm}. It owns {@code
 * weight}, shaped as those axes.
 */
@Documented
@Retention(RetentionPolicy.CLASS)
@Target(ElementType.FIELD)
public @interface RMSNorm {
  /** The input. Left out, the field above. */
  String[] in() default {};

  /** The first of the axes that are normalised together; the rest follow it. */
  int axis() default -1;

  /** Added to the mean square. Left out, the machine epsilon of the input's type. */
  double eps() default Double.NaN;

  /** Whether the layer has a {@code weight}. */
  boolean elementwiseAffine() default true;

  /** The sizes of the last axes that are normalised together, in place of {@link #axis}. */
  int[] normalizedShape() default {};
}
