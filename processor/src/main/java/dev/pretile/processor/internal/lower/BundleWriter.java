package dev.pretile.processor.internal.lower;

import com.google.protobuf.ByteString;
import dev.pretile.processor.internal.lower.proto.Format;
import dev.pretile.runtime.internal.kernel.Params;
import dev.pretile.runtime.internal.memory.Shape;
import dev.pretile.runtime.internal.program.Bundle;
import dev.pretile.runtime.internal.program.Cost;
import dev.pretile.runtime.internal.program.HostPort;
import dev.pretile.runtime.internal.program.Machine;
import dev.pretile.runtime.internal.program.Operand;
import dev.pretile.runtime.internal.program.Program;
import dev.pretile.runtime.internal.program.Region;
import dev.pretile.runtime.internal.program.StateTensor;
import dev.pretile.runtime.internal.program.Step;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Writes a bundle as {@code program.proto} describes it. */
public final class BundleWriter {
  private final Map<Params, Integer> params = new LinkedHashMap<>();

  private BundleWriter() {}

  public static byte[] write(Bundle bundle) {
    return new BundleWriter().bundle(bundle).toByteArray();
  }

  private Format.Bundle bundle(Bundle bundle) {
    Format.Bundle.Builder message =
        Format.Bundle.newBuilder()
            .setFormatVersion(Bundle.FORMAT_VERSION)
            .setModel(bundle.model())
            .addAllInputNames(bundle.inputNames())
            .addAllIgnored(bundle.ignored())
            .addAllFresh(bundle.fresh());
    message.setExportObstacle(bundle.export().obstacle());
    bundle
        .export()
        .parts()
        .forEach(
            part ->
                message
                    .addExportPartsBuilder()
                    .setBytes(ByteString.copyFrom(part.bytes().duplicate()))
                    .setWeight(part.weight()));
    bundle.state().forEach(tensor -> message.addState(stateTensor(tensor)));
    bundle.programs().forEach(program -> message.addPrograms(program(program)));
    params.keySet().forEach(set -> message.addParams(params(set)));
    return message.build();
  }

  private int indexOf(Params set) {
    return params.computeIfAbsent(set, unused -> params.size());
  }

  private static Format.Params.Builder params(Params set) {
    Format.Params.Builder message = Format.Params.newBuilder();
    for (String name : set.numberNames()) {
      Format.Param.Builder entry = Format.Param.newBuilder().setName(name);
      Arrays.stream(set.longs(name)).forEach(entry::addNumbers);
      message.addEntries(entry);
    }
    set.textNames()
        .forEach(
            name ->
                message.addEntries(
                    Format.Param.newBuilder().setName(name).setText(set.text(name))));
    return message;
  }

  private Format.StateTensor.Builder stateTensor(StateTensor tensor) {
    Format.StateTensor.Builder message =
        Format.StateTensor.newBuilder()
            .setName(tensor.name())
            .setKind(tensor.kind().name())
            .setType(tensor.type().dtype().name())
            .addAllShape(sizes(tensor.type().shape()))
            .setStoredElements(tensor.storedElements())
            .addAllAliases(tensor.aliases());
    StateTensor.Derivation derivation = tensor.derivation();
    if (derivation != null) {
      message.setKernel(derivation.kernel()).setParams(indexOf(derivation.params()));
      derivation.inputs().forEach(message::addInputs);
    }
    return message;
  }

  private Format.Program.Builder program(Program program) {
    Format.Params.Builder dims = Format.Params.newBuilder();
    program
        .dims()
        .forEach(
            (name, size) ->
                dims.addEntries(Format.Param.newBuilder().setName(name).addNumbers(size)));
    Format.Program.Builder message =
        Format.Program.newBuilder()
            .setMode(program.mode().name())
            .setDims(dims)
            .setMachine(machine(program.machine()))
            .setMicroBatches(program.microBatches())
            .setLoss(program.loss());
    program.inputs().forEach(port -> message.addInputs(port(port)));
    program.outputs().forEach(port -> message.addOutputs(port(port)));
    program.regions().forEach(region -> message.addRegions(region(region)));
    program.steps().forEach(step -> message.addSteps(step(step)));
    return message;
  }

  private static Format.Machine.Builder machine(Machine machine) {
    return Format.Machine.newBuilder()
        .setIpus(machine.ipus())
        .setReplicas(machine.replicas())
        .setTiles(machine.tiles())
        .setIoTiles(machine.ioTiles())
        .setTileBytes(machine.tileBytes())
        .setClockHertz(machine.clockHertz())
        .setSync(machine.sync().name());
  }

  private static Format.Port.Builder port(HostPort port) {
    return Format.Port.newBuilder()
        .setName(port.name())
        .setOperand(operand(port.operand()))
        .setCost(cost(port.cost()));
  }

  private static Format.Region.Builder region(Region region) {
    return Format.Region.newBuilder()
        .setName(region.name())
        .setArea(region.area().name())
        .setIpu(region.ipu())
        .setOffChip(region.offChip())
        .setOffset(region.offset())
        .setType(region.type().name())
        .setElements(region.elements())
        .setState(region.state());
  }

  private Format.Step.Builder step(Step step) {
    Format.Step.Builder message =
        Format.Step.newBuilder()
            .setName(step.name())
            .setOp(step.op())
            .setKernel(step.kernel())
            .setParams(indexOf(step.params()))
            .setIpu(step.ipu())
            .setSection(step.section().name())
            .setStage(step.stage())
            .setCost(cost(step.cost()))
            .setPlan(indexOf(step.plan()));
    step.inputs().forEach(input -> message.addInputs(operand(input)));
    step.outputs().forEach(output -> message.addOutputs(operand(output)));
    return message;
  }

  private static Format.Operand.Builder operand(Operand operand) {
    return Format.Operand.newBuilder()
        .setRegion(operand.region())
        .setStart(operand.start())
        .addAllShape(sizes(operand.shape()));
  }

  private static Format.Cost.Builder cost(Cost cost) {
    return Format.Cost.newBuilder()
        .setSync(cost.sync())
        .setExchange(cost.exchange())
        .setCompute(cost.compute())
        .setLink(cost.link().name())
        .setLatency(cost.latency())
        .setTransfer(cost.transfer());
  }

  private static List<Long> sizes(Shape shape) {
    return Arrays.stream(shape.toArray()).asLongStream().boxed().toList();
  }
}
