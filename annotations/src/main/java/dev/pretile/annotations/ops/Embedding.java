package dev.pretile.annotations.ops;

import dev.pretile.annotations.DType;
import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Looks up a row for each integer of the input, as {@code torch.nn.Embedding}. It owns {@code
 * weight [numEmbeddings, embeddingDim]}. An index out of range is an exception at run time.
 */
@Documented
@Retention(RetentionPolicy.CLASS)
@Target(ElementType.FIELD)
public @interface Embedding {
  /** The input. Left out, the field above. */
  String[] in() default {};

  /** The number of rows. Required, here or through {@code @Bind}. */
  int numEmbeddings() default 0;

  /** The length of a row. Required, here or through {@code @Bind}. */
  int embeddingDim() default 0;

  /** The element type of the rows. */
  DType type() default DType.FLOAT32;

  /** A row that starts as zeros and gets no gradient. Left out, there is none. */
  int paddingIdx() default Integer.MIN_VALUE;
}
