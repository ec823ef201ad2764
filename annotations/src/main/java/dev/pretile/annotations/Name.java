package dev.pretile.annotations;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/** Replaces the field's part of its weights' names, to match a weights file. */
@Documented
@Retention(RetentionPolicy.CLASS)
@Target(ElementType.FIELD)
public @interface Name {
  /** The new part, such as {@code "downsample.0"}. {@code ""} drops the part. */
  String value();
}
