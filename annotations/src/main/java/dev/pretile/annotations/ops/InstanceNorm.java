package dev.pretile.annotations.ops;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/** Normalises each channel within each sample, as {@code torch.nn.InstanceNorm2d} and its kin. */
@Documented
@Retention(RetentionPolicy.CLASS)
@Target(ElementType.FIELD)
public @interface InstanceNorm {
  /** The input. Left out, the field above. */
  String[] in() default {};

  /** Added to the variance. */
  double eps() default 1e-5;

  /** Whether the layer has a {@code weight} and a {@code bias}. */
  boolean affine() default false;
}
