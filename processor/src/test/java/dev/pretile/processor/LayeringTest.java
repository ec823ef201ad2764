package dev.pretile.processor;

import static com.google.common.truth.Truth.assertThat;
import static com.tngtech.archunit.base.DescribedPredicate.not;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.belongToAnyOf;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import dev.pretile.processor.internal.PretileProcessor;
import dev.pretile.processor.testing.Built;
import dev.pretile.processor.testing.TestBuild;
import dev.pretile.runtime.Tensor;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.lang.model.SourceVersion;
import javax.lang.model.element.Modifier;
import org.junit.jupiter.api.Test;

/** Holds the packages to their order of dependence, and each library to its package. */
class LayeringTest {
  private static final String ROOT = "dev.pretile.processor.internal";

  /** The compiler's stages. Each may use those before it, and the root package may use all. */
  private static final List<String> STAGES =
      List.of(
          "proto",
          "diagnostic",
          "files",
          "solver",
          "ir",
          "primitive",
          "op",
          "onnx",
          "spec",
          "read",
          "elaborate",
          "rewrite",
          "differentiate",
          "place",
          "locate",
          "plan",
          "schedule",
          "stream",
          "allocate",
          "lower",
          "report",
          "generate");

  private static final JavaClasses PROCESSOR = mainClassesBeside(PretileProcessor.class);
  private static final JavaClasses RUNTIME = mainClassesBeside(Tensor.class);

  private static JavaClasses mainClassesBeside(Class<?> type) {
    return new ClassFileImporter()
        .withImportOption(file -> !file.contains("/shaded/") && !file.contains("module-info"))
        .importUrl(Built.url(TestBuild.locationOf(type)));
  }

  private static String stage(String name) {
    return ROOT + "." + name + "..";
  }

  @Test
  void everyPackageIsAStage() {
    Set<String> found =
        PROCESSOR.stream()
            .map(JavaClass::getPackageName)
            .filter(name -> !name.equals(ROOT))
            .map(name -> name.replace(ROOT + ".", "").replaceFirst("\\..*", ""))
            .collect(Collectors.toSet());
    assertThat(STAGES).containsAtLeastElementsIn(found);
  }

  @Test
  void noStageUsesALaterOne() {
    for (int i = 0; i < STAGES.size(); i++) {
      String[] later =
          Stream.concat(STAGES.stream().skip(i + 1L).map(LayeringTest::stage), Stream.of(ROOT))
              .toArray(String[]::new);
      noClasses()
          .that()
          .resideInAPackage(stage(STAGES.get(i)))
          .should()
          .dependOnClassesThat()
          .resideInAnyPackage(later)
          .allowEmptyShould(true)
          .check(PROCESSOR);
    }
  }

  @Test
  void onlyTheFrontEndKnowsJavac() {
    // JavaPoet's own interface is written in terms of these two enums.
    noClasses()
        .that()
        .resideOutsideOfPackages(ROOT, stage("read"))
        .should()
        .dependOnClassesThat(
            resideInAnyPackage("javax.lang.model..")
                .and(not(belongToAnyOf(Modifier.class, SourceVersion.class))))
        .check(PROCESSOR);
    noClasses()
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage("com.sun..", "sun..")
        .check(PROCESSOR);
  }

  @Test
  void onlyTheGeneratorKnowsJavaPoet() {
    noClasses()
        .that()
        .resideOutsideOfPackage(stage("generate"))
        .should()
        .dependOnClassesThat()
        .resideInAPackage("com.palantir.javapoet..")
        .check(PROCESSOR);
  }

  @Test
  void onlyTheImporterKnowsOnnxMessages() {
    noClasses()
        .that()
        .resideOutsideOfPackage(stage("onnx"))
        .should()
        .dependOnClassesThat()
        .resideInAPackage(stage("onnx.proto"))
        .check(PROCESSOR);
  }

  @Test
  void onlyTheVectorKernelsKnowTheVectorApi() {
    noClasses()
        .that()
        .resideOutsideOfPackage("..fast.vector..")
        .should()
        .dependOnClassesThat()
        .resideInAPackage("jdk.incubator..")
        .check(RUNTIME);
  }

  @Test
  void theRuntimeLoadsNoNativeCode() {
    noClasses()
        .should()
        .callMethod(System.class, "loadLibrary", String.class)
        .orShould()
        .callMethod(System.class, "load", String.class)
        .check(RUNTIME);
  }
}
