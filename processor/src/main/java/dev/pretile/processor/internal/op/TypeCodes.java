package dev.pretile.processor.internal.op;

import dev.pretile.annotations.DType;
import dev.pretile.processor.internal.diagnostic.Code;
import dev.pretile.processor.internal.diagnostic.Rejection;
import java.util.Arrays;
import java.util.List;

/** The numbers by which ONNX names element types. */
public final class TypeCodes {
  private static final List<String> NAMES =
      List.of(
          "UNDEFINED",
          "FLOAT",
          "UINT8",
          "INT8",
          "UINT16",
          "INT16",
          "INT32",
          "INT64",
          "STRING",
          "BOOL",
          "FLOAT16",
          "DOUBLE",
          "UINT32",
          "UINT64",
          "COMPLEX64",
          "COMPLEX128",
          "BFLOAT16",
          "FLOAT8E4M3FN",
          "FLOAT8E4M3FNUZ",
          "FLOAT8E5M2",
          "FLOAT8E5M2FNUZ",
          "UINT4",
          "INT4",
          "FLOAT4E2M1",
          "FLOAT8E8M0",
          "UINT2",
          "INT2");

  private TypeCodes() {}

  public static int code(DType type) {
    return NAMES.indexOf(
        switch (type) {
          case FLOAT32 -> "FLOAT";
          case FLOAT64 -> "DOUBLE";
          default -> type.name();
        });
  }

  /**
   * The type with this code.
   *
   * @throws Rejection if no {@link DType} has it
   */
  public static DType type(long code) {
    for (DType type : DType.values()) {
      if (code(type) == code) {
        return type;
      }
    }
    String name = code >= 0 && code < NAMES.size() ? NAMES.get((int) code) : "number " + code;
    throw new Rejection(
        Code.UNSUPPORTED,
        "The element type " + name + " is not supported.",
        "Use one of " + Arrays.toString(DType.values()) + ".");
  }
}
