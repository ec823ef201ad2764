package dev.pretile.processor.builds;

import static com.google.common.truth.Truth.assertThat;

import dev.pretile.processor.internal.diagnostic.Code;
import dev.pretile.processor.testing.Built;
import dev.pretile.processor.testing.Scratch;
import dev.pretile.processor.testing.TestBuild;
import java.io.File;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Where a model's files are found. */
class FileLookupTest {
  private static TestBuild scale() {
    return TestBuild.of(ScaleModel.SOURCE);
  }

  private static float factor(TestBuild build) {
    return ScaleModel.factorOf(build.compile().model());
  }

  @Test
  void findsAFileInADependencyJar() {
    assertThat(factor(scale().withClassPath(ScaleModel.jar(3)))).isEqualTo(3f);
  }

  @Test
  void findsAFileInASiblingsOutputFolder() {
    assertThat(factor(scale().withClassPath(ScaleModel.folder(3)))).isEqualTo(3f);
  }

  @Test
  void findsAFileInALaterFolderOfTheModelPath() {
    String path = Scratch.folder() + File.pathSeparator + File.pathSeparator + ScaleModel.folder(4);
    assertThat(factor(scale().withOptions("-Apretile.modelPath=" + path))).isEqualTo(4f);
  }

  @Test
  void findsAFileOnTheSourcePath() {
    assertThat(factor(scale().withOptions("-sourcepath", ScaleModel.folder(5).toString())))
        .isEqualTo(5f);
  }

  @Test
  void findsAFileThatIsOnlyInTheLastPlace() {
    assertThat(factor(scale().withOptions("-processorpath", ScaleModel.jar(6).toString())))
        .isEqualTo(6f);
  }

  @Test
  void prefersOwnResourcesThenTheClassPathThenTheModelPath() {
    String modelPath = "-Apretile.modelPath=" + ScaleModel.folder(4);
    assertThat(
            factor(
                scale()
                    .withFile(ScaleModel.FILE, ScaleModel.weights(2))
                    .withClassPath(ScaleModel.jar(3))
                    .withOptions(modelPath)))
        .isEqualTo(2f);
    assertThat(factor(scale().withClassPath(ScaleModel.jar(3)).withOptions(modelPath)))
        .isEqualTo(3f);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "my models/a #1+%20.safetensors",
        "/my models/a #1+%20.safetensors",
        "./my models//a #1+%20.safetensors"
      })
  void takesNamesAsUsersWriteThem(String name) {
    assertThat(
            factor(
                TestBuild.of(ScaleModel.source(name))
                    .withFile("my models/a #1+%20.safetensors", ScaleModel.weights(2))))
        .isEqualTo(2f);
  }

  @Test
  void aMissListsThePlacesAndWritesNothing() {
    Path folder = Scratch.folder();
    Built built = scale().withOptions("-Apretile.modelPath=" + folder).compile();

    built.assertOnlyError(
        Code.MISSING_FILE,
        "@Model",
        ScaleModel.FILE,
        "the class path",
        folder.toString(),
        "src/main/resources/");
    assertThat(Scratch.files(built.generated())).isEmpty();
    assertThat(Scratch.files(built.classes())).isEmpty();
  }

  @Test
  void aFolderIsNotAFile() {
    scale()
        .withFile(ScaleModel.FILE + "/part", ScaleModel.weights(2))
        .compile()
        .assertErrorCount(1)
        .assertError(Code.MISSING_FILE, "@Model", ScaleModel.FILE);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"../scale.safetensors", "C:/scale.safetensors", "a\\\\scale.safetensors", "/"})
  void refusesWhatIsNotAResourceName(String name) {
    TestBuild.compile(ScaleModel.source(name))
        .assertOnlyError(Code.MISSING_FILE, "@Model", "not the name of a class-path resource");
  }
}
