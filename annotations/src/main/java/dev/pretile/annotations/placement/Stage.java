package dev.pretile.annotations.placement;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Repeatable;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/** Puts an op, or every op of a block, in one stage of the pipeline. */
@Documented
@Retention(RetentionPolicy.CLASS)
@Target({ElementType.TYPE, ElementType.FIELD})
@Repeatable(Stage.List.class)
public @interface Stage {
  /** The stage, from 0. */
  int value();

  /**
   * On the class: the ops meant, by name or by a pattern in which {@code *} matches any text, such
   * as {@code "/encoder/layer.3/*"} or {@code "blocks.3.*"}.
   */
  String[] ops() default {};

  /** Holds several {@link Stage} annotations; the Java compiler writes it for you. */
  @Documented
  @Retention(RetentionPolicy.CLASS)
  @Target({ElementType.TYPE, ElementType.FIELD})
  @interface List {
    /** The repeated annotations. */
    Stage[] value();
  }
}
