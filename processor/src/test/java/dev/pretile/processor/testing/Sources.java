package dev.pretile.processor.testing;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Completes source text written inline in a test, and tells its file name. */
final class Sources {
  /** On one line, so that the text keeps its line numbers. */
  private static final String HEADER =
      "package demo; import dev.pretile.annotations.*; import dev.pretile.annotations.ops.*;"
          + " import dev.pretile.annotations.placement.*; import dev.pretile.runtime.*; ";

  private static final Pattern PACKAGE = Pattern.compile("(?m)^package ([\\w.]+);");
  private static final Pattern IMPORT = Pattern.compile("(?m)^import ");
  private static final Pattern MODULE = Pattern.compile("(?m)^module [\\w.]+ \\{");
  private static final Pattern TYPE =
      Pattern.compile("\\b(?:class|interface|enum|record) ([A-Z]\\w*)");

  private Sources() {}

  /**
   * Puts text that has no package or import of its own in package {@code demo}, with Pretile
   * imported.
   */
  static String complete(String text) {
    boolean whole =
        PACKAGE.matcher(text).find() || IMPORT.matcher(text).find() || MODULE.matcher(text).find();
    return whole ? text : HEADER + text;
  }

  static String fileName(String source) {
    if (MODULE.matcher(source).find()) {
      return "module-info.java";
    }
    Matcher type = TYPE.matcher(source);
    if (!type.find()) {
      throw new IllegalArgumentException("No class in: " + source);
    }
    Matcher packageName = PACKAGE.matcher(source);
    String folder = packageName.find() ? packageName.group(1).replace('.', '/') + "/" : "";
    return folder + type.group(1) + ".java";
  }
}
