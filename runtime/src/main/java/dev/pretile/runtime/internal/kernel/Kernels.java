package dev.pretile.runtime.internal.kernel;

import dev.pretile.runtime.internal.kernel.reference.ReferenceKernels;

/** Binds kernel calls to code. */
public final class Kernels {
  private Kernels() {}

  /** The plain kernel, for any element type, whose bits are the same on every JDK. */
  public static Kernel reference(KernelCall call) {
    return ReferenceKernels.bind(call);
  }
}
