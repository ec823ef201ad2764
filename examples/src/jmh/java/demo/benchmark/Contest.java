package demo.benchmark;

import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Level;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.Warmup;

/**
 * Two ways of doing something, timed in turns in one process so that a busy machine slows both
 * alike: even iterations run the first, and odd ones the second.
 */
@State(Scope.Benchmark)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.MICROSECONDS)
@Warmup(iterations = 4, time = 2)
@Measurement(iterations = 30, time = 100, timeUnit = TimeUnit.MILLISECONDS)
@Fork(1)
public abstract class Contest {
  private boolean firstsTurn;

  abstract Object runFirst() throws Exception;

  abstract Object runSecond() throws Exception;

  /** How long the side that has just run may keep threads spinning. */
  int settlingMillis() {
    return 0;
  }

  @Setup(Level.Iteration)
  public void changeSides() throws InterruptedException {
    firstsTurn = !firstsTurn;
    Thread.sleep(settlingMillis());
  }

  @Benchmark
  public Object inTurns() throws Exception {
    return firstsTurn ? runFirst() : runSecond();
  }
}
