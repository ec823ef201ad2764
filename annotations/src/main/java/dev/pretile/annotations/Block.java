package dev.pretile.annotations;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * A reusable part of a model, used through {@link Apply}. It may come from another jar. Its {@link
 * Input} fields are its parameters and its {@link Output} fields its results, each in the order of
 * declaration. It sees the named sizes around it, but no outer tensor.
 */
@Documented
@Retention(RetentionPolicy.CLASS)
@Target(ElementType.TYPE)
public @interface Block {}
