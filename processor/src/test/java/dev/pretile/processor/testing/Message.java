package dev.pretile.processor.testing;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import javax.tools.Diagnostic;
import javax.tools.JavaFileObject;

/**
 * One thing that the compiler printed.
 *
 * @param file the name of the source file, without its folder; empty if there is none
 * @param sourceLine the text of the line that it points at
 */
public record Message(
    Diagnostic.Kind kind, String text, String file, long line, long column, String sourceLine) {

  static Message of(Diagnostic<? extends JavaFileObject> diagnostic) {
    JavaFileObject source = diagnostic.getSource();
    long line = diagnostic.getLineNumber();
    String text = diagnostic.getMessage(Locale.ROOT);
    if (source == null || line < 1) {
      return new Message(diagnostic.getKind(), text, "", line, 0, "");
    }
    try {
      String sourceLine =
          Files.readString(Path.of(source.getName())).lines().skip(line - 1).findFirst().orElse("");
      return new Message(
          diagnostic.getKind(),
          text,
          Path.of(source.getName()).getFileName().toString(),
          line,
          diagnostic.getColumnNumber(),
          sourceLine);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public String toString() {
    return file + ":" + line + ": " + kind + ": " + text + "\n" + sourceLine;
  }
}
