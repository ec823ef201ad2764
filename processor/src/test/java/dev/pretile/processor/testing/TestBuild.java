package dev.pretile.processor.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.pretile.annotations.Model;
import dev.pretile.processor.internal.PretileProcessor;
import dev.pretile.runtime.Tensor;
import java.io.File;
import java.io.IOException;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.net.JarURLConnection;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.annotation.processing.Processor;
import javax.tools.DiagnosticCollector;
import javax.tools.JavaCompiler;
import javax.tools.JavaFileObject;
import javax.tools.StandardJavaFileManager;
import javax.tools.ToolProvider;
import org.jspecify.annotations.Nullable;

/**
 * Compiles source text with the real processor, in this JVM and in real folders.
 *
 * <pre>
 * TestBuild.compile("""
 *     &#64;Model class Net { &#64;Input("2") Tensor x; &#64;Relu &#64;Output Tensor y; }
 *     """).model().run(Map.of("x", x));
 * </pre>
 *
 * <p>Text without a package or an import is put in package {@code demo}, with Pretile imported.
 */
public final class TestBuild {
  private final Path root = Scratch.folder();
  private final List<Path> sources = new ArrayList<>();
  private final List<Path> classPath = new ArrayList<>();
  private final List<String> options = new ArrayList<>();
  private JavaCompiler compiler = ToolProvider.getSystemJavaCompiler();
  private List<Processor> processors = List.of(new PretileProcessor());

  private TestBuild() {}

  /** A build of these sources, one text for each file. */
  public static TestBuild of(String... texts) {
    TestBuild build = new TestBuild();
    for (String text : texts) {
      String source = Sources.complete(text);
      Path file = build.root.resolve("src").resolve(Sources.fileName(source));
      build.sources.add(Scratch.write(file, source.getBytes(UTF_8)));
    }
    return build;
  }

  /** Compiles sources that need no files or options. */
  public static Built compile(String... texts) {
    return of(texts).compile();
  }

  /** Adds a file to the module's resources, as Maven does before it compiles. */
  public TestBuild withFile(String name, byte[] content) {
    Scratch.write(root.resolve("classes").resolve(name), content);
    return this;
  }

  /** Adds a folder or jar to the class path, at build time and at run time. */
  public TestBuild withClassPath(Path entry) {
    classPath.add(entry);
    return this;
  }

  /** Adds the test dependency that holds this resource, such as a model's jar. */
  public TestBuild withJarOf(String resource) {
    try {
      JarURLConnection entry =
          (JarURLConnection) ClassLoader.getSystemResource(resource).openConnection();
      return withClassPath(Path.of(entry.getJarFileURL().toURI()));
    } catch (IOException | URISyntaxException e) {
      throw new IllegalStateException(e);
    }
  }

  /** Adds compiler options, such as {@code -Apretile.modelPath=DIR}. */
  public TestBuild withOptions(String... more) {
    options.addAll(List.of(more));
    return this;
  }

  /** Uses another compiler than javac. */
  public TestBuild withCompiler(JavaCompiler other) {
    compiler = other;
    return this;
  }

  /** Runs exactly these processors, in this order. */
  public TestBuild withProcessors(Processor... all) {
    processors = List.of(all);
    return this;
  }

  /** The jars or folders that a user's code compiles against. */
  public static List<Path> pretile() {
    return List.of(locationOf(Model.class), locationOf(Tensor.class), locationOf(Nullable.class));
  }

  /** The jar or folder that holds a class. */
  public static Path locationOf(Class<?> type) {
    try {
      return Path.of(type.getProtectionDomain().getCodeSource().getLocation().toURI());
    } catch (URISyntaxException e) {
      throw new IllegalStateException(e);
    }
  }

  /** Compiles. A failure is told by the result, and not thrown. */
  public Built compile() {
    DiagnosticCollector<JavaFileObject> diagnostics = new DiagnosticCollector<>();
    try (StandardJavaFileManager files =
        compiler.getStandardFileManager(diagnostics, Locale.ROOT, UTF_8)) {
      Path classes = Files.createDirectories(root.resolve("classes"));
      Path generated = Files.createDirectories(root.resolve("generated"));
      String path =
          Stream.concat(classPath.stream(), pretile().stream())
              .map(Path::toString)
              .collect(Collectors.joining(File.pathSeparator));
      List<String> all =
          new ArrayList<>(
              List.of("-d", classes.toString(), "-s", generated.toString(), "-cp", path));
      all.addAll(options);
      JavaCompiler.CompilationTask task =
          compiler.getTask(
              new StringWriter(),
              files,
              diagnostics,
              all,
              null,
              files.getJavaFileObjectsFromFiles(sources.stream().map(Path::toFile).toList()));
      task.setProcessors(processors);
      boolean succeeded = task.call();
      return new Built(
          succeeded,
          diagnostics.getDiagnostics().stream().map(Message::of).toList(),
          classes,
          generated,
          List.copyOf(classPath));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
