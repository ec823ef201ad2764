package dev.pretile.processor.internal;

import dev.pretile.processor.internal.diagnostic.Finding;
import dev.pretile.processor.internal.elaborate.Elaborator;
import dev.pretile.processor.internal.files.FileLookup;
import dev.pretile.processor.internal.files.SearchPath;
import dev.pretile.processor.internal.spec.ModelSpec;
import java.util.List;
import java.util.function.Consumer;
import javax.annotation.processing.ProcessingEnvironment;
import javax.lang.model.element.ModuleElement;
import javax.lang.model.element.TypeElement;
import javax.lang.model.util.ElementFilter;

/**
 * Compiles one model and writes its files, each with that model as its only originating element.
 */
final class ModelBuild {
  private final ProcessingEnvironment env;
  private final TypeElement type;

  ModelBuild(ProcessingEnvironment env, TypeElement type, Consumer<Finding> notes) {
    this.env = env;
    this.type = type;
  }

  /** Nothing is written unless the whole model compiles. */
  void build(ModelSpec spec) {
    new Elaborator(spec, new FileLookup(searchPath())).elaborate();
  }

  private SearchPath searchPath() {
    String modelPath = env.getOptions().get(SearchPath.OPTION);
    return new SearchPath(env.getFiler(), requiredModules(), modelPath == null ? "" : modelPath);
  }

  private List<String> requiredModules() {
    ModuleElement module = env.getElementUtils().getModuleOf(type);
    if (module == null || module.isUnnamed()) {
      return List.of();
    }
    return ElementFilter.requiresIn(module.getDirectives()).stream()
        .map(requires -> requires.getDependency().getQualifiedName().toString())
        .filter(name -> !name.equals("java.base"))
        .toList();
  }
}
