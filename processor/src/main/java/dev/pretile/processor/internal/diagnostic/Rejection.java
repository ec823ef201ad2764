package dev.pretile.processor.internal.diagnostic;

/** A user's mistake, seen by code that does not know the place; a caller that does adds it. */
public final class Rejection extends RuntimeException {
  private static final long serialVersionUID = 1L;

  private final Code code;
  private final String problem;
  private final String fix;

  public Rejection(Code code, String problem) {
    this(code, problem, "");
  }

  public Rejection(Code code, String problem, String fix) {
    super(problem);
    this.code = code;
    this.problem = problem;
    this.fix = fix;
  }

  public Code code() {
    return code;
  }

  public String problem() {
    return problem;
  }

  public String fix() {
    return fix;
  }

  public Finding at(Origin origin) {
    return Finding.error(code, origin, problem, fix);
  }
}
