package dev.pretile.processor.internal.stream;

import dev.pretile.processor.internal.diagnostic.Code;
import dev.pretile.processor.internal.diagnostic.CompileException;
import dev.pretile.processor.internal.diagnostic.Finding;
import dev.pretile.processor.internal.ir.DeviceSettings;
import dev.pretile.processor.internal.ir.Graph;
import dev.pretile.processor.internal.ir.Prices;
import dev.pretile.processor.internal.ir.Update;
import dev.pretile.processor.internal.ir.Uses;
import dev.pretile.processor.internal.ir.Value;
import dev.pretile.runtime.internal.program.Link;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** Checks that the tensors which are kept on IO tiles fit there. */
final class IoMemory {
  private IoMemory() {}

  static void check(Graph graph, Prices prices) {
    Uses uses = new Uses(graph);
    DeviceSettings device = graph.settings().device();
    Set<Value> replacing = graph.updates().stream().map(Update::next).collect(Collectors.toSet());
    Map<Integer, Long> held =
        graph
            .values()
            .filter(
                value ->
                    graph.isOffChip(value)
                        && graph.linkTo(value) == Link.IO_MEMORY
                        && uses.isReadInCall(value)
                        && !replacing.contains(value))
            .collect(
                Collectors.groupingBy(
                    uses::ipu, TreeMap::new, Collectors.summingLong(Value::bytes)));
    CompileException.throwIfAny(
        held.entrySet().stream()
            .filter(entry -> entry.getValue() > prices.ioBytes())
            .map(
                entry ->
                    Finding.error(
                        Code.OUT_OF_MEMORY,
                        device.origin(),
                        String.format(
                            Locale.ROOT,
                            "The tensors that @Location keeps on the IO tiles of IPU %d take %,d"
                                + " bytes, and those %d tiles have %,d.",
                            entry.getKey(),
                            entry.getValue(),
                            device.ioTiles(),
                            prices.ioBytes()),
                        "Give @Device more ioTiles, or keep the tensors OFF_CHIP."))
            .toList());
  }
}
