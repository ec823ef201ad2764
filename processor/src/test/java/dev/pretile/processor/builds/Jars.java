package dev.pretile.processor.builds;

import static com.google.common.truth.Truth.assertThat;

import dev.pretile.processor.testing.Scratch;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.spi.ToolProvider;

/** Packs folders as jars. */
final class Jars {
  private Jars() {}

  static Path of(Path... folders) {
    Path jar = Scratch.folder().resolve("library.jar");
    List<String> arguments = new ArrayList<>(List.of("--create", "--file", jar.toString()));
    for (Path folder : folders) {
      arguments.addAll(List.of("-C", folder.toString(), "."));
    }
    assertThat(
            ToolProvider.findFirst("jar")
                .orElseThrow()
                .run(System.out, System.err, arguments.toArray(String[]::new)))
        .isEqualTo(0);
    return jar;
  }
}
