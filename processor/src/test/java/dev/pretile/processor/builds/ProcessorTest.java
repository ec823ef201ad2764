package dev.pretile.processor.builds;

import static com.google.common.truth.Truth.assertThat;

import com.google.gson.JsonParser;
import com.google.testing.compile.Compilation;
import com.google.testing.compile.CompilationSubject;
import com.google.testing.compile.Compiler;
import com.google.testing.compile.JavaFileObjects;
import dev.pretile.processor.internal.PretileProcessor;
import dev.pretile.processor.internal.diagnostic.Code;
import dev.pretile.processor.testing.Built;
import dev.pretile.processor.testing.Scratch;
import dev.pretile.processor.testing.TestBuild;
import dev.pretile.runtime.Tensor;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import javax.annotation.processing.AbstractProcessor;
import javax.annotation.processing.Filer;
import javax.annotation.processing.ProcessingEnvironment;
import javax.annotation.processing.Processor;
import javax.annotation.processing.RoundEnvironment;
import javax.annotation.processing.SupportedAnnotationTypes;
import javax.lang.model.SourceVersion;
import javax.lang.model.element.Element;
import javax.lang.model.element.TypeElement;
import javax.tools.StandardLocation;
import org.junit.jupiter.api.Test;

/** How the processor behaves towards the compiler and other processors. */
class ProcessorTest {
  private static final String NET =
      "@Model class Net { @Input(\"2\") Tensor x; @Relu @Output Tensor y; }";
  private static final String USES_LATE =
      "@Model class Net { @Input(\"2\") Tensor x; @Apply @Output Late y; }";
  private static final String LATE =
      "package demo; import dev.pretile.annotations.*; @Block class Late { @Input"
          + " dev.pretile.runtime.Tensor x; @dev.pretile.annotations.ops.Neg @Output"
          + " dev.pretile.runtime.Tensor y; }";

  private static float[] run(Built built) {
    return built
        .model()
        .run(Map.of("x", Tensor.of(new float[] {-1, 2}, 2)))
        .get("y")
        .toFloatArray();
  }

  @Test
  void printsNothingUnderEveryLint() {
    Built built =
        TestBuild.of(ScaleModel.SOURCE, NET)
            .withFile(ScaleModel.FILE, ScaleModel.weights(2))
            .withOptions("-Xlint:all", "-Werror", "-Xdoclint:all,-missing")
            .compile();
    assertThat(built.assertSucceeded().messages()).isEmpty();
  }

  @Test
  void runsUnderCompileTesting() {
    Compilation compilation =
        Compiler.javac()
            .withProcessors(new PretileProcessor())
            .withClasspath(
                Stream.concat(TestBuild.pretile().stream(), Stream.of(ScaleModel.folder(2)))
                    .map(Path::toFile)
                    .toList())
            .compile(
                JavaFileObjects.forSourceString(
                    "demo.Scale",
                    "package demo; import dev.pretile.annotations.*; import"
                        + " dev.pretile.annotations.ops.*; import dev.pretile.runtime.*; "
                        + ScaleModel.SOURCE));

    CompilationSubject.assertThat(compilation).succeededWithoutWarnings();
    CompilationSubject.assertThat(compilation).generatedSourceFile("demo.CompiledScale");
    CompilationSubject.assertThat(compilation)
        .generatedFile(StandardLocation.SOURCE_OUTPUT, "demo/Scale.report.json");
  }

  @Test
  void waitsForABlockThatAnotherProcessorGenerates() {
    Built built =
        TestBuild.of(USES_LATE).withProcessors(new LateWriter(), new PretileProcessor()).compile();
    assertThat(run(built)).isEqualTo(new float[] {1, -2});
  }

  @Test
  void aBlockThatNeverComesIsAnError() {
    TestBuild.compile(USES_LATE).assertError(Code.UNKNOWN_NAME, "class Net", "Late");
  }

  @Test
  void aModelMayMentionItsOwnGeneratedClass() {
    Built built =
        TestBuild.compile(
            "@Model class Net { static final CompiledNet SHARED = CompiledNet.create();"
                + " @Input(\"2\") Tensor x; @Relu @Output Tensor y; }");
    assertThat(run(built)).isEqualTo(new float[] {0, 2});
  }

  @Test
  void oneBadModelHidesNoOther() {
    TestBuild.compile(
            NET.replace("Net", "A").replace("@Relu", "@Relu(in = \"a\")"),
            NET.replace("Net", "B").replace("@Relu", "@Relu(in = \"b\")"))
        .assertErrorCount(2)
        .assertError(Code.UNKNOWN_NAME, "class A")
        .assertError(Code.UNKNOWN_NAME, "class B");
  }

  @Test
  void aMistakeInABlockIsPrintedOnceOnItsLine() {
    TestBuild.compile(
            """
            @Block class Late {
              @Input Tensor x;
              @Relu(in = "nowhere") @Output Tensor y;
            }
            """,
            USES_LATE,
            USES_LATE.replace("Net", "Other"))
        .assertOnlyError(Code.UNKNOWN_NAME, "nowhere", "applied at demo.Net.y");
  }

  @Test
  void aMistakeInAPrecompiledBlockIsPrintedWhereItIsApplied() {
    Built library =
        TestBuild.compile(
                "@Block class Late { @Input Tensor x; @Reshape(to = \"3\") @Output Tensor y; }")
            .assertSucceeded();
    TestBuild.of(USES_LATE)
        .withClassPath(library.classes())
        .compile()
        .assertOnlyError(Code.SHAPE_MISMATCH, "@Apply", "demo.Late.y");
  }

  @Test
  void anErrorQuotesTheRightOneOfRepeatedAnnotations() {
    Built built =
        TestBuild.compile(
            """
            @Model
            @Dim(name = "a", value = 1)
            @Dim(name = "b", value = -1)
            class Net { @Input("a, b") Tensor x; @Relu @Output Tensor y; }
            """);
    built.assertOnlyError(Code.BAD_MEMBER, "class Net", "in @Dim(name=\"b\"");
  }

  @Test
  void worksBehindProxiesAndGivesEachFileOneOriginatingElement() {
    List<List<String>> origins = new ArrayList<>();
    Processor watched =
        withFiler(
            filer ->
                (proxy, method, arguments) -> {
                  if (method.getName().startsWith("create")) {
                    origins.add(
                        Stream.of((Element[]) arguments[arguments.length - 1])
                            .map(Object::toString)
                            .toList());
                  }
                  return method.invoke(filer, arguments);
                });
    Built built = TestBuild.of(USES_LATE, LATE).withProcessors(watched).compile();

    assertThat(run(built)).isEqualTo(new float[] {1, -2});
    assertThat(Set.copyOf(origins)).containsExactly(List.of("demo.Net"));
  }

  @Test
  void anUnexpectedExceptionBecomesAnErrorOnTheModel() {
    Processor broken =
        withFiler(
            filer ->
                (proxy, method, arguments) -> {
                  throw new IllegalStateException("no filer today");
                });
    TestBuild.of(NET)
        .withProcessors(broken)
        .compile()
        .assertOnlyError(Code.INTERNAL, "@Model", "no filer today");
  }

  @Test
  void aFailedWriteSaysWhy() {
    Processor broken =
        withFiler(
            filer ->
                (proxy, method, arguments) -> {
                  throw new IOException("No space left on device");
                });
    TestBuild.of(NET)
        .withProcessors(broken)
        .compile()
        .assertOnlyError(Code.CANNOT_WRITE, "@Model", "No space left");
  }

  @Test
  void registersTheResourcesForNativeImages() throws IOException {
    Path classes = TestBuild.compile(NET).assertSucceeded().classes();
    String config =
        Files.readString(
            classes.resolve("META-INF/native-image/pretile/demo.CompiledNet/resource-config.json"));
    List<String> patterns =
        JsonParser.parseString(config)
            .getAsJsonObject()
            .getAsJsonObject("resources")
            .getAsJsonArray("includes")
            .asList()
            .stream()
            .map(include -> include.getAsJsonObject().get("pattern").getAsString())
            .toList();

    assertThat(
            Scratch.files(classes).keySet().stream()
                .filter(file -> patterns.stream().anyMatch(file::matches))
                .toList())
        .containsExactly("demo/CompiledNet.program", "demo/CompiledNet.weights");
  }

  /** The processor, behind proxies of its environment and Filer such as IntelliJ and Gradle use. */
  private static Processor withFiler(Function<Filer, InvocationHandler> filer) {
    Processor real = new PretileProcessor();
    return proxy(
        Processor.class,
        (processor, method, arguments) -> {
          if (!method.getName().equals("init")) {
            return method.invoke(real, arguments);
          }
          ProcessingEnvironment env = (ProcessingEnvironment) arguments[0];
          real.init(
              proxy(
                  ProcessingEnvironment.class,
                  (wrapper, call, values) ->
                      call.getName().equals("getFiler")
                          ? proxy(Filer.class, filer.apply(env.getFiler()))
                          : call.invoke(env, values)));
          return null;
        });
  }

  private static <T> T proxy(Class<T> type, InvocationHandler handler) {
    return type.cast(
        Proxy.newProxyInstance(
            ProcessorTest.class.getClassLoader(), new Class<?>[] {type}, handler));
  }

  /** Generates the block {@code Late} in its first round. */
  @SupportedAnnotationTypes("*")
  private static final class LateWriter extends AbstractProcessor {
    private boolean written;

    @Override
    public SourceVersion getSupportedSourceVersion() {
      return SourceVersion.latestSupported();
    }

    @Override
    public boolean process(Set<? extends TypeElement> annotations, RoundEnvironment round) {
      if (!written) {
        written = true;
        try (Writer out = processingEnv.getFiler().createSourceFile("demo.Late").openWriter()) {
          out.write(LATE);
        } catch (IOException e) {
          throw new UncheckedIOException(e);
        }
      }
      return false;
    }
  }
}
