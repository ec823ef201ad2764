package dev.pretile.runtime.internal.kernel;

import dev.pretile.runtime.internal.memory.Buffer;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** One run of a task, whose parts go to whichever thread asks first. */
final class Job {
  private static final int SPINS_BEFORE_YIELDING = 4096;

  private final Workers.Task task;
  private final int parts;
  private final Buffer[] inputs;
  private final Buffer[] outputs;
  private final AtomicInteger taken = new AtomicInteger();
  private final AtomicInteger ended = new AtomicInteger();
  private volatile @Nullable Throwable failure;

  Job(Workers.Task task, int parts, Buffer[] inputs, Buffer[] outputs) {
    this.task = task;
    this.parts = parts;
    this.inputs = inputs;
    this.outputs = outputs;
  }

  /** Runs parts until none is left to start. */
  void work() {
    for (int part = taken.getAndIncrement(); part < parts; part = taken.getAndIncrement()) {
      try {
        task.runPart(part, parts, inputs, outputs);
      } catch (RuntimeException | Error e) {
        failure = e;
      } finally {
        ended.incrementAndGet();
      }
    }
  }

  /** Waits for the parts that other threads are running, and passes a failure on. */
  void awaitEnd() {
    for (long spins = 0; ended.get() < parts; spins++) {
      if (spins < SPINS_BEFORE_YIELDING) {
        Thread.onSpinWait();
      } else {
        Worker.yieldCore();
      }
    }
    Throwable thrown = failure;
    if (thrown instanceof RuntimeException exception) {
      throw exception;
    } else if (thrown instanceof Error error) {
      throw error;
    }
  }
}
