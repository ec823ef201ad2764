package dev.pretile.annotations.ops;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Scales a tensor by interpolation. Give {@link #scales} or {@link #sizes}; a list shorter than the
 * shape covers the last axes, and a single value serves every spatial axis.
 */
@Documented
@Retention(RetentionPolicy.CLASS)
@Target(ElementType.FIELD)
public @interface Resize {
  /** The input. Left out, the field above. */
  String[] in() default {};

  /** The factor for each axis. */
  double[] scales() default {};

  /** The new size of each axis. */
  int[] sizes() default {};

  /** {@code "nearest"}, {@code "linear"} or {@code "cubic"}. */
  String mode() default "nearest";

  /** How positions map to the input's, such as {@code "align_corners"} or {@code "asymmetric"}. */
  String coordinateTransformationMode() default "half_pixel";

  /**
   * How the nearest mode rounds: also {@code "round_prefer_ceil"}, {@code "floor"} or {@code
   * "ceil"}.
   */
  String nearestMode() default "round_prefer_floor";
}
