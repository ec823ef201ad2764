package dev.pretile.annotations.placement;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/** Overrides {@link Device#memoryProportion} for an op, or every op of a block. */
@Documented
@Retention(RetentionPolicy.CLASS)
@Target(ElementType.FIELD)
public @interface MemoryProportion {
  /** The share of a tile's memory, from 0 to 1. */
  double value();
}
