package dev.pretile.processor.builds;

import static com.google.common.truth.Truth.assertThat;
import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.pretile.processor.internal.PretileProcessor;
import dev.pretile.processor.internal.diagnostic.Code;
import dev.pretile.processor.testing.Built;
import dev.pretile.processor.testing.Scratch;
import dev.pretile.processor.testing.TestBuild;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.eclipse.jdt.internal.compiler.tool.EclipseCompiler;
import org.junit.jupiter.api.Test;

/** The same source gives the same bytes, however it is compiled. */
class ReproducibleTest {
  /** Layers of one shape, in an order that is not alphabetical. */
  private static final String BLOCK =
      """
      @Block public class Inner {
        @Input Tensor x;
        @Linear(units = 4) Tensor z;
        @Linear(units = 4) Tensor a;
        @Linear(units = 4) @Output Tensor m;
      }
      """;

  private static final String MODEL =
      """
      @Model
      @Dim(name = "batch", value = {1, 3})
      @Dim(name = "width", value = 4)
      class Net {
        @Input("batch, width") Tensor I;
        @Linear(units = 4) Tensor z;
        @Linear(units = 4) Tensor a;
        @Apply Inner inner;
        @Linear(units = 4) @Output Tensor m;
      }
      """;

  /** Everything that the processor wrote. */
  private static Map<String, String> output(Built built) throws IOException {
    Map<String, Path> files = Scratch.files(built.assertSucceeded().classes());
    files.putAll(Scratch.files(built.generated()));
    Map<String, String> contents = new TreeMap<>();
    for (Map.Entry<String, Path> file : files.entrySet()) {
      if (!file.getKey().endsWith(".class")) {
        contents.put(file.getKey(), Files.readString(file.getValue(), ISO_8859_1));
      }
    }
    assertThat(contents.keySet())
        .containsAtLeast(
            "demo/CompiledNet.java",
            "demo/CompiledNet.program",
            "demo/CompiledNet.weights",
            "demo/Net.report.html",
            "demo/Net.report.json");
    return contents;
  }

  @Test
  void anotherProcessFolderLocaleAndOrderChangeNothing() throws Exception {
    Built here = TestBuild.compile(MODEL, BLOCK);
    Path sources = here.classes().resolveSibling("src/demo");
    Path classes = Files.createDirectories(Scratch.folder().resolve("an unusual/out"));
    Path generated = Scratch.folder();
    Jdk.run(
        Scratch.folder(),
        "javac",
        "-J-Duser.language=tr",
        "-J-Duser.country=TR",
        "-J-Dfile.encoding=ISO-8859-9",
        "-J-Duser.timezone=Asia/Istanbul",
        "-J-Dline.separator=\r\n",
        "-J-XX:TieredStopAtLevel=1",
        "-processorpath",
        System.getProperty("java.class.path"),
        "-processor",
        PretileProcessor.class.getName(),
        "-cp",
        Jdk.classPath(classes),
        "-d",
        classes.toString(),
        "-s",
        generated.toString(),
        sources.resolve("Inner.java").toString(),
        sources.resolve("Net.java").toString());

    assertThat(output(new Built(true, List.of(), classes, generated, List.of())))
        .containsExactlyEntriesIn(output(here));
  }

  @Test
  void aPrecompiledBlockKeepsItsOrderUnderBothCompilers() throws IOException {
    Path library = Jars.of(TestBuild.compile(BLOCK).assertSucceeded().classes());
    Map<String, String> expected = output(TestBuild.compile(MODEL, BLOCK));

    assertThat(output(TestBuild.of(MODEL).withClassPath(library).compile()))
        .containsExactlyEntriesIn(expected);
    assertThat(
            output(
                TestBuild.of(MODEL)
                    .withClassPath(library)
                    .withCompiler(new EclipseCompiler())
                    .withOptions("-17")
                    .compile()))
        .containsExactlyEntriesIn(expected);
  }

  @Test
  void theEclipseCompilerFindsFilesAndPlacesErrors() {
    TestBuild.of(
            ScaleModel.SOURCE,
            ScaleModel.source("own.safetensors").replace("Scale", "Own"),
            ScaleModel.source("absent.safetensors").replace("Scale", "Absent"))
        .withClassPath(ScaleModel.jar(2))
        .withFile("own.safetensors", ScaleModel.weights(2))
        .withCompiler(new EclipseCompiler())
        .withOptions("-17")
        .compile()
        .assertOnlyError(Code.MISSING_FILE, "absent.safetensors");
  }
}
