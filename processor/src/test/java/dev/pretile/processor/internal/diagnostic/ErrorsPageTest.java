package dev.pretile.processor.internal.diagnostic;

import static com.google.common.truth.Truth.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

class ErrorsPageTest {
  private static final Pattern ROW = Pattern.compile("(?m)^\\| `([a-z-]+)` \\|");

  @Test
  void thePageHasOneRowForEachCode() throws IOException {
    List<String> listed =
        ROW.matcher(Files.readString(Path.of("..", "docs", "errors.md")))
            .results()
            .map(row -> "[pretile:" + row.group(1) + "]")
            .toList();

    assertThat(listed)
        .containsExactlyElementsIn(Arrays.stream(Code.values()).map(Code::tag).toList());
  }
}
