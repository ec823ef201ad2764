package dev.pretile.processor.internal.diagnostic;

import java.util.List;
import java.util.stream.Collectors;

/** Ends the compilation of one model, carrying every error found so far. */
public final class CompileException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  private final transient List<Finding> findings;

  public CompileException(Finding finding) {
    this(List.of(finding));
  }

  public CompileException(List<Finding> findings) {
    super(findings.stream().map(Finding::message).collect(Collectors.joining("\n")));
    this.findings = List.copyOf(findings);
  }

  /** Throws if there is anything to report. */
  public static void throwIfAny(List<Finding> errors) {
    if (!errors.isEmpty()) {
      throw new CompileException(errors);
    }
  }

  public List<Finding> findings() {
    return findings;
  }

  public boolean has(Code code) {
    return findings.stream().anyMatch(finding -> finding.code() == code);
  }
}
