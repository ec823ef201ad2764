package dev.pretile.annotations;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Uses the {@link Block} that is this field's type. The field's name means the block's first
 * result, and {@code field.result} any of them.
 */
@Documented
@Retention(RetentionPolicy.CLASS)
@Target(ElementType.FIELD)
public @interface Apply {
  /** The tensors for the block's inputs, in order. Left out, the field above. */
  String[] in() default {};
}
