package dev.pretile.runtime.internal.kernel.reference;

import dev.pretile.runtime.internal.kernel.Formula;
import dev.pretile.runtime.internal.kernel.Kernel;
import dev.pretile.runtime.internal.kernel.KernelCall;

/** The reference kernels, by their stored names. */
public final class ReferenceKernels {
  private ReferenceKernels() {}

  public static Kernel bind(KernelCall call) {
    return switch (call.kernel()) {
      case "accumulate" -> new AccumulateKernel(call);
      case "allGather" -> new AllGatherKernel();
      case "attention" -> new AttentionKernel(call);
      case "bitCast" -> new BitCastKernel();
      case "bounds" -> new BoundsKernel(call);
      case "concat" -> new ConcatKernel(call);
      case "conv" -> new ConvKernel(call, false);
      case "convTranspose" -> new ConvKernel(call, true);
      case "convWeightGradient" -> new ConvWeightGradientKernel(call);
      case "copy" -> new CopyKernel(call);
      case "cumulate" -> new CumulateKernel(call);
      case "elementwise" ->
          new ElementwiseKernel(Formula.from(call.params()), call.inputs(), call.outputShape());
      case "gather" -> new GatherKernel(call);
      case "gatherElements" -> new GatherElementsKernel(call);
      case "matMul" -> new MatMulKernel(call);
      case "normalize" -> new NormalizeKernel(call);
      case "normalizeGradient" -> new NormalizeGradientKernel(call);
      case "pad" -> new PadKernel(call);
      case "pool" -> new PoolKernel(call);
      case "reduce" -> new ReduceKernel(call);
      case "remoteLoad" -> new RemoteRowKernel(call, false);
      case "remoteStore" -> new RemoteRowKernel(call, true);
      case "replicaSum" -> new ReplicaSumKernel(call);
      case "restore" -> new RingKernel(false);
      case "scatter" -> new ScatterKernel(call);
      case "scatterElements" -> new ScatterElementsKernel(call);
      case "softmax" -> new SoftmaxKernel(call);
      case "stash" -> new RingKernel(true);
      case "transfer" -> new TransferKernel();
      case "topK" -> new TopKKernel(call);
      case "uniform" -> new UniformKernel(call);
      default -> throw new IllegalArgumentException("Unknown kernel '" + call.kernel() + "'");
    };
  }
}
