package dev.pretile.processor.internal.op;

import static com.google.common.truth.Truth.assertThat;
import static org.junit.jupiter.api.Assertions.assertThrows;

import com.google.common.base.Splitter;
import com.google.common.io.Resources;
import dev.pretile.processor.internal.diagnostic.Code;
import dev.pretile.processor.internal.diagnostic.CompileException;
import dev.pretile.processor.internal.diagnostic.Finding;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** What ONNX's own cases leave out: old opsets, other types, empty tensors and mistakes. */
class OpTableTest {

  @ParameterizedTest
  @MethodSource
  void values(String line) {
    assertThat(OpCase.parse(line).difference()).isEmpty();
  }

  /** The outcome is the error's code, then words of its message. */
  @ParameterizedTest
  @MethodSource
  void refusals(String line) {
    OpCase test = OpCase.parse(line);
    List<String> expected = Splitter.on(' ').limit(2).splitToList(test.outcome());

    CompileException refusal = assertThrows(CompileException.class, () -> test.run(1));

    assertThat(refusal.findings().stream().map(Finding::code))
        .containsExactly(Code.valueOf(expected.get(0)));
    assertThat(refusal).hasMessageThat().contains(expected.get(1));
  }

  /** The outcome is words of the exception's message. */
  @ParameterizedTest
  @MethodSource
  void badIndices(String line) {
    OpCase test = OpCase.parse(line);

    assertThat(assertThrows(IndexOutOfBoundsException.class, () -> test.run(1)))
        .hasMessageThat()
        .contains(test.outcome());
  }

  static Stream<String> values() throws IOException {
    return table("values.txt");
  }

  static Stream<String> refusals() throws IOException {
    return table("refusals.txt");
  }

  static Stream<String> badIndices() throws IOException {
    return table("bad-indices.txt");
  }

  private static Stream<String> table(String name) throws IOException {
    return Resources.readLines(
            Resources.getResource(OpTableTest.class, name), StandardCharsets.UTF_8)
        .stream()
        .filter(line -> !line.isBlank() && !line.startsWith("#"));
  }
}
