package dev.pretile.prelink;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Label;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.commons.GeneratorAdapter;
import org.objectweb.asm.commons.Method;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.InvokeDynamicInsnNode;
import org.objectweb.asm.tree.LdcInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;

/**
 * The one class that stands for all of a package's lambdas of one interface. An instance holds its
 * lambda's number and captured values, and hands each call to a {@link Dispatcher}.
 */
final class Adapter {
  static final Type OBJECT = Type.getType(Object.class);
  private static final Type CAPTURED = Type.getType(Object[].class);
  private static final Method CONSTRUCTOR =
      new Method("<init>", Type.VOID_TYPE, new Type[] {Type.INT_TYPE, CAPTURED});

  /** What the lambdas of one adapter share; {@code folder} is their package's. */
  record Kind(String folder, Type face, Method method) {
    static Kind of(ClassNode host, InvokeDynamicInsnNode call) {
      return new Kind(
          host.name.substring(0, host.name.lastIndexOf('/') + 1),
          Type.getReturnType(call.desc),
          new Method(call.name, ((Type) call.bsmArgs[0]).getDescriptor()));
    }
  }

  private final Kind kind;
  private final int serial;

  /** The class of each lambda, by number. Those of one class are consecutive. */
  private final List<ClassNode> hosts = new ArrayList<>();

  private final Set<Method> factories = new LinkedHashSet<>();

  Adapter(Kind kind, int serial) {
    this.kind = kind;
    this.serial = serial;
  }

  String name() {
    return kind.folder() + "Lambdas$" + serial;
  }

  /** The interface's method, with its types erased. */
  Method method() {
    return kind.method();
  }

  /** A host's dispatcher takes a lambda's number, its captured values, and the arguments. */
  Method dispatcher() {
    List<Type> parameters = new ArrayList<>(List.of(Type.INT_TYPE, CAPTURED));
    parameters.addAll(List.of(method().getArgumentTypes()));
    return new Method(
        "lambdas$" + serial, method().getReturnType(), parameters.toArray(Type[]::new));
  }

  int firstNumber(ClassNode host) {
    return hosts.indexOf(host);
  }

  /** Numbers a lambda, and has its site create an instance of this class. */
  void replace(ClassNode host, MethodNode method, InvokeDynamicInsnNode call) {
    Stream<Type> captured =
        Stream.of(Type.getArgumentTypes(call.desc))
            .map(type -> Dispatcher.isPrimitive(type) ? type : OBJECT);
    Method factory =
        new Method(
            "of",
            kind.face(),
            Stream.concat(captured, Stream.of(Type.INT_TYPE)).toArray(Type[]::new));
    factories.add(factory);
    method.instructions.insertBefore(call, new LdcInsnNode(hosts.size()));
    method.instructions.set(
        call,
        new MethodInsnNode(
            Opcodes.INVOKESTATIC, name(), factory.getName(), factory.getDescriptor()));
    hosts.add(host);
  }

  byte[] toClass() {
    ClassWriter out = new ClassWriter(ClassWriter.COMPUTE_FRAMES);
    out.visit(
        Opcodes.V17,
        Opcodes.ACC_FINAL | Opcodes.ACC_SUPER | Opcodes.ACC_SYNTHETIC,
        name(),
        null,
        OBJECT.getInternalName(),
        new String[] {kind.face().getInternalName()});
    out.visitField(Opcodes.ACC_PRIVATE | Opcodes.ACC_FINAL, "number", "I", null, null);
    out.visitField(
        Opcodes.ACC_PRIVATE | Opcodes.ACC_FINAL, "captured", CAPTURED.getDescriptor(), null, null);
    writeConstructor(new GeneratorAdapter(Opcodes.ACC_PRIVATE, CONSTRUCTOR, null, null, out));
    for (Method factory : factories) {
      writeFactory(new GeneratorAdapter(Opcodes.ACC_STATIC, factory, null, null, out));
    }
    writeMethod(new GeneratorAdapter(Opcodes.ACC_PUBLIC, method(), null, null, out));
    return out.toByteArray();
  }

  private Type type() {
    return Type.getObjectType(name());
  }

  private void writeConstructor(GeneratorAdapter code) {
    code.loadThis();
    code.invokeConstructor(OBJECT, new Method("<init>", "()V"));
    code.loadThis();
    code.loadArg(0);
    code.putField(type(), "number", Type.INT_TYPE);
    code.loadThis();
    code.loadArg(1);
    code.putField(type(), "captured", CAPTURED);
    code.returnValue();
    code.endMethod();
  }

  private void writeFactory(GeneratorAdapter code) {
    code.newInstance(type());
    code.dup();
    code.loadArg(code.getArgumentTypes().length - 1);
    code.loadArgArray();
    code.invokeConstructor(type(), CONSTRUCTOR);
    code.returnValue();
    code.endMethod();
  }

  private void writeMethod(GeneratorAdapter code) {
    Map<ClassNode, Label> cases = new LinkedHashMap<>();
    Label[] byNumber =
        hosts.stream()
            .map(host -> cases.computeIfAbsent(host, unused -> new Label()))
            .toArray(Label[]::new);
    code.loadThis();
    code.getField(type(), "number", Type.INT_TYPE);
    code.loadThis();
    code.getField(type(), "captured", CAPTURED);
    code.loadArgs();
    code.loadThis();
    code.getField(type(), "number", Type.INT_TYPE);
    code.visitTableSwitchInsn(0, byNumber.length - 1, byNumber[0], byNumber);
    Method dispatcher = dispatcher();
    cases.forEach(
        (host, label) -> {
          code.mark(label);
          code.visitMethodInsn(
              Opcodes.INVOKESTATIC,
              host.name,
              dispatcher.getName(),
              dispatcher.getDescriptor(),
              (host.access & Opcodes.ACC_INTERFACE) != 0);
          code.returnValue();
        });
    code.endMethod();
  }
}
