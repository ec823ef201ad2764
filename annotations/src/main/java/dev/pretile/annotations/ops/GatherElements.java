package dev.pretile.annotations.ops;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/** Picks single elements along an axis by index, as {@code torch.gather}. */
@Documented
@Retention(RetentionPolicy.CLASS)
@Target(ElementType.FIELD)
public @interface GatherElements {
  /** The data, and indices with as many axes. */
  String[] in();

  /** The axis. */
  int axis() default 0;
}
