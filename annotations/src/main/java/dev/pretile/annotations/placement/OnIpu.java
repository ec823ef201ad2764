package dev.pretile.annotations.placement;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Repeatable;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/** Puts an op, or every op of a block, on one IPU. */
@Documented
@Retention(RetentionPolicy.CLASS)
@Target({ElementType.TYPE, ElementType.FIELD})
@Repeatable(OnIpu.List.class)
public @interface OnIpu {
  /** The IPU's index within a replica, from 0. */
  int value();

  /**
   * On the class: the ops meant, by name or by a pattern in which {@code *} matches any text, such
   * as {@code "/encoder/layer.3/*"} or {@code "blocks.3.*"}.
   */
  String[] ops() default {};

  /** Holds several {@link OnIpu} annotations; the Java compiler writes it for you. */
  @Documented
  @Retention(RetentionPolicy.CLASS)
  @Target({ElementType.TYPE, ElementType.FIELD})
  @interface List {
    /** The repeated annotations. */
    OnIpu[] value();
  }
}
