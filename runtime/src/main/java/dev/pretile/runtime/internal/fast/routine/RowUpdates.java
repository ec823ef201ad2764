package dev.pretile.runtime.internal.fast.routine;

/** The inner loops of the plain product, each small enough for the JIT to unroll and vectorise. */
final class RowUpdates {
  private RowUpdates() {}

  /** Adds to each row of sums its row of {@code a} times {@code depth} rows of {@code b}. */
  static void add(
      float[] a,
      int aAt,
      int aStride,
      float[][] b,
      int first,
      int depth,
      float[][] sums,
      int rows,
      int n) {
    int whole = depth & ~3;
    int row = 0;
    for (; row + 2 <= rows; row += 2) {
      for (int k = 0; k < whole; k += 4) {
        twoByFour(a, aAt + row * aStride + k, aStride, b, first + k, sums[row], sums[row + 1], n);
      }
    }
    for (int k = 0; k < whole && row < rows; k += 4) {
      oneByFour(a, aAt + row * aStride + k, b, first + k, sums[row], n);
    }
    for (int k = whole; k < depth; k++) {
      for (int i = 0; i < rows; i++) {
        oneByOne(a[aAt + i * aStride + k], b[first + k], sums[i], n);
      }
    }
  }

  private static void twoByFour(
      float[] a, int at, int stride, float[][] b, int k, float[] upper, float[] lower, int n) {
    float[] b0 = b[k];
    float[] b1 = b[k + 1];
    float[] b2 = b[k + 2];
    float[] b3 = b[k + 3];
    float u0 = a[at];
    float u1 = a[at + 1];
    float u2 = a[at + 2];
    float u3 = a[at + 3];
    float l0 = a[at + stride];
    float l1 = a[at + stride + 1];
    float l2 = a[at + stride + 2];
    float l3 = a[at + stride + 3];
    // The test stands outside so that code compiled without inlining makes no call in the loop.
    if (Fma.IN_HARDWARE) {
      for (int j = 0; j < n; j++) {
        float x0 = b0[j];
        float x1 = b1[j];
        float x2 = b2[j];
        float x3 = b3[j];
        upper[j] = Math.fma(u3, x3, Math.fma(u2, x2, Math.fma(u1, x1, Math.fma(u0, x0, upper[j]))));
        lower[j] = Math.fma(l3, x3, Math.fma(l2, x2, Math.fma(l1, x1, Math.fma(l0, x0, lower[j]))));
      }
    } else {
      oneByFour(a, at, b, k, upper, n);
      oneByFour(a, at + stride, b, k, lower, n);
    }
  }

  private static void oneByFour(float[] a, int at, float[][] b, int k, float[] sums, int n) {
    float[] b0 = b[k];
    float[] b1 = b[k + 1];
    float[] b2 = b[k + 2];
    float[] b3 = b[k + 3];
    float a0 = a[at];
    float a1 = a[at + 1];
    float a2 = a[at + 2];
    float a3 = a[at + 3];
    for (int j = 0; j < n; j++) {
      sums[j] =
          Fma.apply(
              a3, b3[j], Fma.apply(a2, b2[j], Fma.apply(a1, b1[j], Fma.apply(a0, b0[j], sums[j]))));
    }
  }

  private static void oneByOne(float a, float[] b, float[] sums, int n) {
    for (int j = 0; j < n; j++) {
      sums[j] = Fma.apply(a, b[j], sums[j]);
    }
  }
}
