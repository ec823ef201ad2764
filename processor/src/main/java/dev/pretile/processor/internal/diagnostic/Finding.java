package dev.pretile.processor.internal.diagnostic;

/**
 * One message for the user.
 *
 * @param problem what is wrong, with the actual values and where they came from
 * @param fix what to do about it; may be empty
 */
public record Finding(Severity severity, Code code, Origin origin, String problem, String fix) {

  /** Only an error stops the build. */
  public enum Severity {
    ERROR,
    WARNING,
    NOTE
  }

  public static Finding error(Code code, Origin origin, String problem, String fix) {
    return new Finding(Severity.ERROR, code, origin, problem, fix);
  }

  public static Finding note(Code code, Origin origin, String text) {
    return new Finding(Severity.NOTE, code, origin, text, "");
  }

  /** The text that javac prints. */
  public String message() {
    String where = origin.detail().isEmpty() ? "" : origin.detail() + ": ";
    return code.tag() + " " + where + problem + (fix.isEmpty() ? "" : "\n  Fix: " + fix);
  }
}
