package dev.pretile.annotations.placement;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Repeatable;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Says where tensors live. On the class it covers a kind of tensor, or one tensor by name; on a
 * field it covers that field's tensor.
 */
@Documented
@Retention(RetentionPolicy.CLASS)
@Target({ElementType.TYPE, ElementType.FIELD})
@Repeatable(Location.List.class)
public @interface Location {
  /** On the class: the kinds of tensor meant. */
  TensorKind[] of() default {};

  /** On the class: the one tensor meant. This is final: no threshold applies to it. */
  String tensor() default "";

  /** Where the tensor lives between uses. */
  Storage storage() default Storage.ON_CHIP;

  /** The tiles that run its loads, stores and gathers. */
  TileSet loadTiles() default TileSet.COMPUTE;

  /** The tiles that hold it while it is on the chip, and update it. */
  TileSet storageTiles() default TileSet.COMPUTE;

  /** Whether each replica holds only a slice of it. */
  boolean sharded() default false;

  /** Tensors with fewer elements stay on the chip. */
  int minElementsOffChip() default 2;

  /** Tensors with fewer elements are not sharded. */
  int minElementsSharded() default 8192;

  /** Holds several {@link Location} annotations; the Java compiler writes it for you. */
  @Documented
  @Retention(RetentionPolicy.CLASS)
  @Target({ElementType.TYPE, ElementType.FIELD})
  @interface List {
    /** The repeated annotations. */
    Location[] value();
  }
}
