package dev.pretile.annotations.ops;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Normalises each channel of {@code [batch, channels, ...]}, as {@code torch.nn.BatchNorm2d} and
 * its kin: by the batch's statistics in {@code train}, and by the running ones in {@code run}. It
 * owns {@code weight}, {@code bias}, {@code running_mean} and {@code running_var}, each {@code
 * [channels]}.
 */
@Documented
@Retention(RetentionPolicy.CLASS)
@Target(ElementType.FIELD)
public @interface BatchNorm {
  /** The input. Left out, the field above. */
  String[] in() default {};

  /** Added to the variance. */
  double eps() default 1e-5;

  /** The batch's share in each update of the running statistics. */
  double momentum() default 0.1;

  /** Whether the layer has a {@code weight} and a {@code bias}. */
  boolean affine() default true;

  /** If false, the layer keeps no running statistics, and {@code run} uses the batch's too. */
  boolean trackRunningStats() default true;
}
