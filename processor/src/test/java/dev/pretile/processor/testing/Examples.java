package dev.pretile.processor.testing;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** The model classes of the examples module, for tests that compile them or variants of them. */
public final class Examples {
  private Examples() {}

  public static String source(String name) {
    try {
      return Files.readString(Path.of("../examples/src/main/java/demo", name + ".java"));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
