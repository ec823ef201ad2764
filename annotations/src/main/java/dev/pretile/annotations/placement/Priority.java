package dev.pretile.annotations.placement;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Pulls an op, or every op of a block, towards the start of the schedule. It is a wish, never a
 * constraint.
 */
@Documented
@Retention(RetentionPolicy.CLASS)
@Target(ElementType.FIELD)
public @interface Priority {
  /** Higher goes earlier, and other ops have 0. Only the order of the values matters. */
  double value();
}
