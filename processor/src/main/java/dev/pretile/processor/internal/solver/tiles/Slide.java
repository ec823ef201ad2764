package dev.pretile.processor.internal.solver.tiles;

import static dev.pretile.processor.internal.solver.tiles.Whole.ceilDiv;

/**
 * One spatial axis of a contraction. Output position {@code p} and kernel position {@code k} meet
 * at the point {@code p * stride + k * dilation} of a line that has an input element at every
 * {@code spacing} points. Padding and the kernel's direction move no cost, so they are left out.
 */
public record Slide(int input, int kernel, int output, int stride, int dilation, int spacing) {

  public Slide {
    // A step that is never taken must not tell two equal problems apart.
    stride = output == 1 ? 1 : stride;
    dilation = kernel == 1 ? 1 : dilation;
  }

  /** An axis of a forward convolution. */
  public static Slide of(int input, int kernel, int output, int stride, int dilation) {
    return new Slide(input, kernel, output, stride, dilation, 1);
  }

  Slide inputGradient() {
    return new Slide(
        /* input= */ output, kernel, /* output= */ input, 1, dilation, /* spacing= */ stride);
  }

  Slide weightGradient() {
    return of(
        input,
        /* kernel= */ output,
        /* output= */ kernel,
        /* stride= */ dilation,
        /* dilation= */ stride);
  }

  /** The most input elements that a run of output positions and one of kernel positions read. */
  public int reach(int outputs, int taps) {
    long span = (outputs - 1L) * stride + (taps - 1L) * dilation + 1;
    boolean evenlySpaced = spacing == 1 && (outputs == 1 || taps == 1);
    return (int) Math.min(input, evenlySpaced ? Math.max(outputs, taps) : ceilDiv(span, spacing));
  }
}
