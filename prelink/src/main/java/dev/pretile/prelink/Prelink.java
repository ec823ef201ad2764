package dev.pretile.prelink;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.InvokeDynamicInsnNode;
import org.objectweb.asm.tree.MethodNode;

/**
 * Copies a folder of classes, replacing the {@code invokedynamic} calls of lambdas and of records'
 * {@code equals} and {@code hashCode} with plain code. The JVM would generate a class or several
 * for each, and a processor runs in a cold JVM, where that is a third of its time.
 */
public final class Prelink {
  private static final String CLASS = ".class";

  private final Map<Adapter.Kind, Adapter> adapters = new LinkedHashMap<>();

  Prelink() {}

  /** Links {@code classes} into {@code linked-classes}, in the build folder that it is given. */
  public static void main(String... args) throws IOException {
    Path build = Path.of(args[0]);
    new Prelink().copy(build.resolve("classes"), build.resolve("linked-classes"));
  }

  /** Empties the folder that it writes to first. */
  void copy(Path from, Path to) throws IOException {
    for (Path stale : files(Files.createDirectories(to))) {
      Files.delete(stale);
    }
    for (Path file : files(from)) {
      byte[] content = Files.readAllBytes(file);
      write(
          to.resolve(from.relativize(file)),
          file.toString().endsWith(CLASS) ? link(content) : content);
    }
    for (Adapter adapter : adapters.values()) {
      write(to.resolve(adapter.name() + CLASS), adapter.toClass());
    }
  }

  private byte[] link(byte[] content) {
    ClassNode host = new ClassNode();
    new ClassReader(content).accept(host, 0);
    Map<Adapter, List<InvokeDynamicInsnNode>> lambdas = new LinkedHashMap<>();
    for (MethodNode method : host.methods) {
      for (AbstractInsnNode instruction : method.instructions.toArray()) {
        if (instruction instanceof InvokeDynamicInsnNode call && RecordMethods.replaces(call)) {
          RecordMethods.write(host, method, call);
        } else if (instruction instanceof InvokeDynamicInsnNode call && Dispatcher.replaces(call)) {
          Adapter adapter =
              adapters.computeIfAbsent(
                  Adapter.Kind.of(host, call), kind -> new Adapter(kind, adapters.size()));
          lambdas.computeIfAbsent(adapter, unused -> new ArrayList<>()).add(call);
          adapter.replace(host, method, call);
        }
      }
    }
    lambdas.forEach((adapter, calls) -> Dispatcher.add(host, adapter, calls));
    ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_MAXS);
    host.accept(writer);
    return writer.toByteArray();
  }

  /** In an order that does not depend on the file system, so that builds are reproducible. */
  private static List<Path> files(Path folder) throws IOException {
    try (Stream<Path> paths = Files.walk(folder)) {
      return paths.filter(Files::isRegularFile).sorted().toList();
    }
  }

  private static void write(Path file, byte[] content) throws IOException {
    Files.createDirectories(file.resolveSibling("."));
    Files.write(file, content);
  }
}
