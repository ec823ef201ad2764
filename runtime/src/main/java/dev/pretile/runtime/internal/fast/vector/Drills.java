package dev.pretile.runtime.internal.fast.vector;

import dev.pretile.runtime.internal.fast.routine.Loop;
import dev.pretile.runtime.internal.fast.routine.OddCurve;
import java.util.Arrays;

/**
 * Exercises vector loops on scrap data until the JIT has compiled them. Until then each vector is
 * an object, and a loop is some fifty times slower than its plain form.
 */
public final class Drills {
  /** A compiled vector operation takes a fraction of this, and one on objects several times it. */
  private static final int NANOS_PER_OPERATION = 3;

  private static final int STEPS = 64;

  /** Every way through a loop must be seen, or the first other one discards the compiled code. */
  private static final int[] SHORT_STEPS = {0, 1, 2, 3, 0, 1, 5};

  private final float[] x = new float[2 * STEPS * Lanes.PANEL];
  private final float[] y = new float[x.length];
  private final int[] offsets = new int[STEPS];

  public Drills() {
    Arrays.fill(x, 1);
  }

  /** Whether vectors are wide enough to beat plain code. */
  public static boolean areWorthwhile() {
    return Lanes.LANES >= 4;
  }

  /** Runs one round, and returns whether all of the group's loops ran at compiled speed. */
  public boolean practise(Loop loop) {
    int forms =
        switch (loop) {
          case PRODUCT -> Lanes.MANY_REGISTERS ? 4 : 3;
          case RAMP -> 2;
          default -> 1;
        };
    boolean compiled = true;
    for (int form = 0; form < forms; form++) {
      for (int steps : SHORT_STEPS) {
        run(loop, form, steps);
      }
      long start = System.nanoTime();
      int operations = run(loop, form, STEPS) + run(loop, form, STEPS - 1);
      compiled &= System.nanoTime() - start < (long) NANOS_PER_OPERATION * STEPS * operations;
    }
    return compiled;
  }

  /** Returns about how many vector operations a step has. */
  private int run(Loop loop, int form, int steps) {
    int n = steps * Lanes.LANES;
    switch (loop) {
      case PRODUCT -> {
        return product(form, Math.max(1, steps));
      }
      case ADD -> Arithmetic.add(x, 0, x, 0, y, 0, n);
      case SUB -> Arithmetic.subtract(x, 0, x, 0, y, 0, n);
      case MUL -> Arithmetic.multiply(x, 0, x, 0, y, 0, n);
      case DIV -> Arithmetic.divide(x, 0, x, 0, y, 0, n);
      case MAX -> Arithmetic.max(x, 0, x, 0, y, 0, n);
      case MIN -> Arithmetic.min(x, 0, x, 0, y, 0, n);
      case LESS -> Arithmetic.less(x, 0, x, 0, y, 0, n);
      case LESS_OR_EQUAL -> Arithmetic.lessOrEqual(x, 0, x, 0, y, 0, n);
      case EQUAL -> Arithmetic.equal(x, 0, x, 0, y, 0, n);
      case RAMP -> {
        if (form == 0) {
          Arithmetic.affine(x, 0, 2, 1, y, 0, n);
        } else {
          Arithmetic.ramp(x, 0, 2, 1, 0, 6, y, 0, n);
        }
      }
      case ADD_SCALED -> Arithmetic.addScaled(x, 0, 2, x, 0, y, 0, n);
      case SELECT -> Arithmetic.select(x, 0, x, 0, x, 0, y, 0, n);
      case SQRT -> Arithmetic.sqrt(x, 0, y, 0, n);
      case EXP -> Curves.exp(x, 0, 1, y, 0, n);
      case CURVE -> Curves.odd(OddCurve.ERF, x, 0, y, 0, n);
      case EVERY_OTHER -> Shuffles.everyOther(x, 0, y, 0, n);
      case SUM -> y[0] = Folds.sum(x, 0, n);
      case SUM_OF_SQUARES -> y[0] = Folds.sumOfSquares(x, 0, 1, n);
      case GREATEST -> y[0] = Folds.max(x, 0, n);
    }
    return loop == Loop.EXP || loop == Loop.CURVE ? 20 : 3;
  }

  private int product(int form, int depth) {
    int panel = Lanes.PANEL;
    boolean resume = depth % 4 < 2;
    switch (form) {
      case 0 -> Tiles.fourRows(x, 0, 1, x, 0, y, 0, panel, 3 + depth % 3, depth, resume);
      case 1 -> Tiles.oneRow(x, 0, x, 0, panel, offsets, y, 0, panel, depth);
      case 2 -> Tiles.packPanel(x, 0, offsets, 0, depth, y, 0);
      default -> Tiles.eightRows(x, 0, 1, x, 0, y, 0, panel, 7 + depth % 3, depth, resume);
    }
    return form == 2 ? 4 : 12;
  }
}
