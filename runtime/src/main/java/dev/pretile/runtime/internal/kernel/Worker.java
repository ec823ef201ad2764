package dev.pretile.runtime.internal.kernel;

import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** A seat in the pool, whose thread starts on demand, spins, then sleeps, and at last ends. */
final class Worker implements Runnable {
  /** Long enough to bridge a slower thread's part and the serial steps that follow it. */
  private static final long SPIN_NANOS = 1_000_000;

  private static final long IDLE_NANOS = 500_000_000;

  private final String name;
  private final AtomicReference<@Nullable Job> offered = new AtomicReference<>();
  private final AtomicBoolean staffed = new AtomicBoolean();
  private volatile @Nullable Thread sleeper;

  Worker(String name) {
    this.name = name;
  }

  /** Asks for help with a job, unless this worker has one. */
  boolean offer(Job job) {
    if (!offered.compareAndSet(null, job)) {
      return false;
    }
    if (!staffed.get() && staffed.compareAndSet(false, true)) {
      Daemons.start(name, this);
    } else {
      LockSupport.unpark(sleeper);
    }
    return true;
  }

  void withdraw(Job job) {
    offered.compareAndSet(job, null);
  }

  /** An offer that races with the thread's end goes unanswered, and its caller works alone. */
  @Override
  public void run() {
    try {
      long idleSince = System.nanoTime();
      for (long idle = 0; idle < IDLE_NANOS; idle = System.nanoTime() - idleSince) {
        if (help() || (idle > SPIN_NANOS && sleep(IDLE_NANOS - idle))) {
          idleSince = System.nanoTime();
        }
        Thread.onSpinWait();
      }
    } finally {
      staffed.set(false);
    }
  }

  private boolean help() {
    Job job = offered.get();
    if (job == null) {
      return false;
    }
    job.work();
    withdraw(job);
    return true;
  }

  /** Returns whether something cut the sleep short. */
  private boolean sleep(long nanos) {
    long start = System.nanoTime();
    sleeper = Thread.currentThread();
    if (offered.get() == null) {
      LockSupport.parkNanos(this, nanos);
    }
    sleeper = null;
    return !Thread.interrupted() && System.nanoTime() - start < nanos;
  }

  @SuppressWarnings("ThreadPriorityCheck") // The awaited thread may need this very core.
  static void yieldCore() {
    Thread.yield();
  }
}
