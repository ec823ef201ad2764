package dev.pretile.processor.builds;

import static com.google.common.truth.Truth.assertThat;
import static java.nio.file.StandardCopyOption.REPLACE_EXISTING;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.pretile.processor.testing.Built;
import dev.pretile.processor.testing.Scratch;
import dev.pretile.processor.testing.TestBuild;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

/** A changed file never gives old predictions. */
class StaleFileTest {
  private static Built withOwnFile() {
    return TestBuild.of(ScaleModel.SOURCE)
        .withFile(ScaleModel.FILE, ScaleModel.weights(2))
        .compile();
  }

  private static void assertStale(Built built) {
    String message = assertThrows(IllegalStateException.class, built::model).getMessage();
    assertThat(message)
        .contains("'scale.safetensors' has changed since demo.CompiledScale was compiled");
  }

  @Test
  void aChangedResourceOfTheSameSizeFailsTheLoad() {
    Built built = withOwnFile();
    Scratch.write(built.classes().resolve(ScaleModel.FILE), ScaleModel.weights(3));
    assertStale(built);
  }

  @Test
  void aChangedFileInADependencyJarFailsTheLoad() throws IOException {
    Path jar = ScaleModel.jar(2);
    Built built = TestBuild.of(ScaleModel.SOURCE).withClassPath(jar).compile();
    assertThat(ScaleModel.factorOf(built.model())).isEqualTo(2f);

    Files.copy(ScaleModel.jar(3), jar, REPLACE_EXISTING);
    assertStale(built);
  }

  @Test
  void theSourceFileMayBeLeftOut() throws IOException {
    Built built = withOwnFile();
    Files.delete(built.classes().resolve(ScaleModel.FILE));
    assertThat(ScaleModel.factorOf(built.model())).isEqualTo(2f);
  }

  @Test
  void anotherLibrarysFileOfTheSameNameIsNoChange() {
    Built built = TestBuild.of(ScaleModel.SOURCE).withClassPath(ScaleModel.jar(2)).compile();
    Scratch.write(built.classes().resolve(ScaleModel.FILE), ScaleModel.weights(9));
    assertThat(ScaleModel.factorOf(built.model())).isEqualTo(2f);
  }

  @Test
  void missingCompiledResourcesSaySo() throws IOException {
    Built built = withOwnFile();
    Files.delete(built.classes().resolve("demo/CompiledScale.weights"));
    assertThat(assertThrows(UncheckedIOException.class, built::model))
        .hasMessageThat()
        .contains("CompiledScale");
  }
}
