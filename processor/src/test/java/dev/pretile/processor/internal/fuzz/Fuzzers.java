package dev.pretile.processor.internal.fuzz;

import com.code_intelligence.jazzer.junit.FuzzTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Jazzer's entry points; docs/onnx.md has the command. The name keeps this class out of ordinary
 * test runs, whose every class Jazzer would instrument.
 */
class Fuzzers {
  private static final String SEEDS = "dev.pretile.processor.internal.fuzz.Seeds#";

  @MethodSource(SEEDS + "onnx")
  @FuzzTest
  void onnx(byte[] bytes) {
    Targets.onnx(bytes);
  }

  @MethodSource(SEEDS + "safetensors")
  @FuzzTest
  void safetensors(byte[] bytes) {
    Targets.safetensors(bytes);
  }

  @MethodSource(SEEDS + "program")
  @FuzzTest
  void program(byte[] bytes) {
    Targets.program(bytes);
  }

  @MethodSource(SEEDS + "sizeExpression")
  @FuzzTest
  void sizeExpression(byte[] bytes) {
    Targets.sizeExpression(bytes);
  }
}
