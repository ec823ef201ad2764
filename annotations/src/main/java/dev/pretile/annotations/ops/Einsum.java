package dev.pretile.annotations.ops;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/** Sums of products, in Einstein's notation. */
@Documented
@Retention(RetentionPolicy.CLASS)
@Target(ElementType.FIELD)
public @interface Einsum {
  /** The operands. Left out, the field above. */
  String[] in() default {};

  /** The equation, such as {@code "bij,bjk->bik"}. */
  String equation();
}
