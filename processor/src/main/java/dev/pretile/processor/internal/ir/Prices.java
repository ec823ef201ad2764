package dev.pretile.processor.internal.ir;

/** The cost model's estimates, for the passes that run before a graph can be planned as a whole. */
public interface Prices {

  /** As if its operands lay where it wants them. A node that may be a view counts as a copy. */
  long cycles(Node node);

  /** Of a copy between neighbouring IPUs. */
  long copyCycles(long bytes);

  /** Of a transfer to or from streaming memory. */
  long remoteCycles(long bytes);

  /** The memory of one IPU's compute tiles. */
  long ipuBytes();

  /** The memory of one IPU's IO tiles. */
  long ioBytes();

  /** The streaming memory of one IPU. */
  long streamingBytes();
}
