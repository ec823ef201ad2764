package dev.pretile.prelink;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.objectweb.asm.Handle;
import org.objectweb.asm.Label;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.commons.GeneratorAdapter;
import org.objectweb.asm.commons.Method;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.InvokeDynamicInsnNode;

/**
 * The method that calls a class's lambdas of one interface by number. It joins that class, as their
 * bodies are private, and converts values as {@link java.lang.invoke.LambdaMetafactory} specifies.
 */
final class Dispatcher {
  private static final int CAPTURED = 1;
  private static final int FIRST_ARGUMENT = 2;

  private static final Map<Type, Type> PRIMITIVES =
      Map.of(
          Type.getType(Boolean.class), Type.BOOLEAN_TYPE,
          Type.getType(Character.class), Type.CHAR_TYPE,
          Type.getType(Byte.class), Type.BYTE_TYPE,
          Type.getType(Short.class), Type.SHORT_TYPE,
          Type.getType(Integer.class), Type.INT_TYPE,
          Type.getType(Long.class), Type.LONG_TYPE,
          Type.getType(Float.class), Type.FLOAT_TYPE,
          Type.getType(Double.class), Type.DOUBLE_TYPE);

  private Dispatcher() {}

  /**
   * Serializable lambdas, and those that need bridges, have another factory and stay as they are.
   */
  static boolean replaces(InvokeDynamicInsnNode call) {
    return call.bsm.getOwner().equals("java/lang/invoke/LambdaMetafactory")
        && call.bsm.getName().equals("metafactory")
        && ((Handle) call.bsmArgs[1]).getTag() != Opcodes.H_INVOKESPECIAL;
  }

  static boolean isPrimitive(Type type) {
    return type.getSort() < Type.ARRAY;
  }

  static void add(ClassNode host, Adapter adapter, List<InvokeDynamicInsnNode> lambdas) {
    int access = Opcodes.ACC_PUBLIC | Opcodes.ACC_STATIC | Opcodes.ACC_SYNTHETIC;
    Method signature = adapter.dispatcher();
    MethodVisitor method =
        host.visitMethod(access, signature.getName(), signature.getDescriptor(), null, null);
    GeneratorAdapter code = new GeneratorAdapter(access, signature, method);
    Label[] cases = Stream.generate(Label::new).limit(lambdas.size()).toArray(Label[]::new);
    int first = adapter.firstNumber(host);
    code.loadArg(0);
    code.visitTableSwitchInsn(first, first + cases.length - 1, cases[0], cases);
    for (int i = 0; i < cases.length; i++) {
      code.mark(cases[i]);
      method.visitFrame(Opcodes.F_SAME, 0, null, 0, null);
      call(code, lambdas.get(i), adapter.method());
    }
    code.endMethod();
  }

  private static void call(GeneratorAdapter code, InvokeDynamicInsnNode lambda, Method erased) {
    Handle target = (Handle) lambda.bsmArgs[1];
    Type owner = Type.getObjectType(target.getOwner());
    boolean constructs = target.getTag() == Opcodes.H_NEWINVOKESPECIAL;
    List<Type> parameters = new ArrayList<>(List.of(Type.getArgumentTypes(target.getDesc())));
    if (constructs) {
      code.newInstance(owner);
      code.dup();
    } else if (target.getTag() != Opcodes.H_INVOKESTATIC) {
      parameters.add(0, owner);
    }
    Type[] captured = Type.getArgumentTypes(lambda.desc);
    for (int i = 0; i < captured.length; i++) {
      code.loadArg(CAPTURED);
      code.push(i);
      code.arrayLoad(Adapter.OBJECT);
      code.unbox(captured[i]);
    }
    Type declared = (Type) lambda.bsmArgs[2];
    for (int i = 0; i < declared.getArgumentTypes().length; i++) {
      code.loadArg(FIRST_ARGUMENT + i);
      convert(code, erased.getArgumentTypes()[i], declared.getArgumentTypes()[i]);
      convert(code, declared.getArgumentTypes()[i], parameters.get(captured.length + i));
    }
    code.visitMethodInsn(
        opcode(target),
        target.getOwner(),
        target.getName(),
        target.getDesc(),
        target.isInterface());
    if (!erased.getReturnType().equals(Type.VOID_TYPE)) {
      convert(
          code, constructs ? owner : Type.getReturnType(target.getDesc()), erased.getReturnType());
    }
    code.returnValue();
  }

  private static int opcode(Handle target) {
    return switch (target.getTag()) {
      case Opcodes.H_INVOKESTATIC -> Opcodes.INVOKESTATIC;
      case Opcodes.H_NEWINVOKESPECIAL -> Opcodes.INVOKESPECIAL;
      case Opcodes.H_INVOKEINTERFACE -> Opcodes.INVOKEINTERFACE;
      default -> Opcodes.INVOKEVIRTUAL;
    };
  }

  private static void convert(GeneratorAdapter code, Type from, Type to) {
    if (isPrimitive(from) && isPrimitive(to)) {
      code.cast(from, to);
    } else if (isPrimitive(from)) {
      code.valueOf(from);
    } else if (isPrimitive(to)) {
      Type unboxed = PRIMITIVES.getOrDefault(from, to);
      code.unbox(unboxed);
      code.cast(unboxed, to);
    } else if (!from.equals(to)) {
      code.checkCast(to);
    }
  }
}
