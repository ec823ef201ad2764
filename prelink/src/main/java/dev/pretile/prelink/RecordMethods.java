package dev.pretile.prelink;

import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.objectweb.asm.Handle;
import org.objectweb.asm.Label;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.commons.GeneratorAdapter;
import org.objectweb.asm.commons.Method;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.InvokeDynamicInsnNode;
import org.objectweb.asm.tree.MethodNode;

/** A record's implicit {@code equals} and {@code hashCode}, written out with the JDK's results. */
final class RecordMethods {
  private static final Type OBJECTS = Type.getType(Objects.class);
  private static final Method EQUALS = Method.getMethod("boolean equals(Object, Object)");
  private static final Method HASH_CODE = Method.getMethod("int hashCode(Object)");

  /** The record's class and its components' names come before the components. */
  private static final int FIRST_COMPONENT = 2;

  private RecordMethods() {}

  static boolean replaces(InvokeDynamicInsnNode call) {
    return call.bsm.getOwner().equals("java/lang/runtime/ObjectMethods")
        && !call.name.equals("toString");
  }

  /** Replaces the whole body of the method, which holds nothing but that call. */
  static void write(ClassNode host, MethodNode method, InvokeDynamicInsnNode call) {
    method.instructions.clear();
    method.localVariables = null;
    GeneratorAdapter code = new GeneratorAdapter(method, method.access, method.name, method.desc);
    List<Handle> components =
        Stream.of(call.bsmArgs).skip(FIRST_COMPONENT).map(Handle.class::cast).toList();
    if (call.name.equals("equals")) {
      writeEquals(method, code, Type.getObjectType(host.name), components);
    } else {
      writeHashCode(code, components);
    }
  }

  private static void writeEquals(
      MethodNode method, GeneratorAdapter code, Type record, List<Handle> components) {
    Label same = new Label();
    Label different = new Label();
    code.loadThis();
    code.loadArg(0);
    code.ifCmp(record, GeneratorAdapter.EQ, same);
    code.loadArg(0);
    code.instanceOf(record);
    code.ifZCmp(GeneratorAdapter.EQ, different);
    for (Handle component : components) {
      code.loadThis();
      readBoxed(code, component);
      code.loadArg(0);
      code.checkCast(record);
      readBoxed(code, component);
      code.invokeStatic(OBJECTS, EQUALS);
      code.ifZCmp(GeneratorAdapter.EQ, different);
    }
    answer(method, same, true);
    answer(method, different, false);
  }

  private static void answer(MethodNode method, Label label, boolean answer) {
    method.visitLabel(label);
    method.visitFrame(Opcodes.F_SAME, 0, null, 0, null);
    method.visitInsn(answer ? Opcodes.ICONST_1 : Opcodes.ICONST_0);
    method.visitInsn(Opcodes.IRETURN);
  }

  private static void writeHashCode(GeneratorAdapter code, List<Handle> components) {
    code.push(0);
    for (Handle component : components) {
      code.push(31);
      code.math(GeneratorAdapter.MUL, Type.INT_TYPE);
      code.loadThis();
      readBoxed(code, component);
      code.invokeStatic(OBJECTS, HASH_CODE);
      code.math(GeneratorAdapter.ADD, Type.INT_TYPE);
    }
    code.returnValue();
  }

  /** Boxes compare as a record's components must, NaN and the two zeros included. */
  private static void readBoxed(GeneratorAdapter code, Handle component) {
    Type type = Type.getType(component.getDesc());
    code.getField(Type.getObjectType(component.getOwner()), component.getName(), type);
    code.valueOf(type);
  }
}
