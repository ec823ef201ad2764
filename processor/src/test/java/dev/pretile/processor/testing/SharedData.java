package dev.pretile.processor.testing;

import static org.junit.jupiter.api.Assumptions.assumeFalse;

import java.nio.file.Path;

/** The folder of reference data that the property {@code pretile.data} names. */
public final class SharedData {
  private SharedData() {}

  /** A file or folder of the reference data. Skips the calling test if there is none. */
  public static Path path(String name) {
    String folder = System.getProperty("pretile.data", "");
    assumeFalse(folder.isEmpty(), "needs -Dpretile.data");
    // Tests run in their module's folder, and a relative path starts at the project's.
    return Path.of("..").resolve(folder).resolve(name).toAbsolutePath().normalize();
  }
}
