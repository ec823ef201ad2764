package dev.pretile.annotations;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Chains several uses of an {@link Apply} field's block, each with its own weights, named {@code
 * field.0}, {@code field.1} and so on. A use's k results feed the next use's first k inputs, and
 * the other inputs go to every use.
 */
@Documented
@Retention(RetentionPolicy.CLASS)
@Target(ElementType.FIELD)
public @interface Repeat {
  /** The number of uses. */
  int value();
}
