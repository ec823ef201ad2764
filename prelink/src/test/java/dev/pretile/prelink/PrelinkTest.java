package dev.pretile.prelink;

import static com.google.common.truth.Truth.assertThat;

import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.InvokeDynamicInsnNode;

class PrelinkTest {
  @TempDir Path linked;

  @BeforeEach
  void link() throws Exception {
    Files.writeString(linked.resolve("Stale.class"), "");
    URL classes = Specimens.class.getProtectionDomain().getCodeSource().getLocation();
    new Prelink().copy(Path.of(classes.toURI()), linked);
  }

  @Test
  void linkedCodeGivesWhatTheJvmGives() throws Exception {
    try (URLClassLoader loader = new URLClassLoader(new URL[] {linked.toUri().toURL()}, null)) {
      Object specimens = loader.loadClass(Specimens.class.getName()).getConstructor().newInstance();
      assertThat(((Callable<?>) specimens).call()).isEqualTo(new Specimens().call());
    }
  }

  @Test
  void noLambdaOrComparisonIsLeftToLink() throws Exception {
    assertThat(dynamicCalls("Specimens")).isEmpty();
    assertThat(dynamicCalls("Specimens$Mixed")).containsExactly("toString");
  }

  @Test
  void whatAnEarlierBuildWroteIsRemoved() {
    assertThat(Files.exists(linked.resolve("Stale.class"))).isFalse();
  }

  private List<String> dynamicCalls(String name) throws Exception {
    ClassNode type = new ClassNode();
    new ClassReader(Files.readAllBytes(linked.resolve("dev/pretile/prelink/" + name + ".class")))
        .accept(type, 0);
    return type.methods.stream()
        .flatMap(method -> Stream.of(method.instructions.toArray()))
        .filter(InvokeDynamicInsnNode.class::isInstance)
        .map(call -> ((InvokeDynamicInsnNode) call).name)
        .toList();
  }
}
