package dev.pretile.annotations.ops;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/** Moves channels of {@code [batch, channels, height, width]} into square blocks of pixels. */
@Documented
@Retention(RetentionPolicy.CLASS)
@Target(ElementType.FIELD)
public @interface DepthToSpace {
  /** The input. Left out, the field above. */
  String[] in() default {};

  /** A block's side. Required, here or through {@code @Bind}. */
  int blockSize() default 0;

  /**
   * The order of the channels: {@code "DCR"}, or {@code "CRD"} as {@code torch.nn.PixelShuffle}.
   */
  String mode() default "DCR";
}
