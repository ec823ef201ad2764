package dev.pretile.runtime.internal.kernel;

/** Binds kernel calls to code. */
public final class Kernels {
  private Kernels() {}

  /** The plain kernel, for any element type, whose bits are the same on every JDK. */
  public static Kernel reference(KernelCall call) {
    return switch (call.kernel()) {
      case "concat" -> new ConcatKernel(call);
      default -> throw new IllegalArgumentException("Unknown kernel '" + call.kernel() + "'");
    };
  }

  /** The fastest kernel that this JVM has. */
  public static Kernel best(KernelCall call) {
    return reference(call);
  }
}
