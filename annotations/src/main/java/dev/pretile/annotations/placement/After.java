package dev.pretile.annotations.placement;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Repeatable;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/** Schedules this field's op or block after others, whether or not it uses their results. */
@Documented
@Retention(RetentionPolicy.CLASS)
@Target(ElementType.FIELD)
@Repeatable(After.List.class)
public @interface After {
  /** The fields, or imported nodes, that must come first. */
  String[] value();

  /** Whether it should also follow them as closely as it can. */
  boolean tied() default false;

  /** Holds several {@link After} annotations; the Java compiler writes it for you. */
  @Documented
  @Retention(RetentionPolicy.CLASS)
  @Target(ElementType.FIELD)
  @interface List {
    /** The repeated annotations. */
    After[] value();
  }
}
