package dev.pretile.processor.testing;

import static com.google.common.truth.Truth.assertWithMessage;

import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import java.util.List;

/** Questions that tests ask of one program's report. */
public final class Reports {
  private Reports() {}

  public static List<JsonObject> steps(JsonObject program) {
    return program.getAsJsonArray("schedule").asList().stream()
        .map(JsonElement::getAsJsonObject)
        .toList();
  }

  public static List<JsonObject> steps(JsonObject program, String op) {
    return steps(program).stream().filter(step -> step.get("op").getAsString().equals(op)).toList();
  }

  public static int ipuOf(JsonObject program, String name) {
    return steps(program).stream()
        .filter(step -> step.get("name").getAsString().equals(name))
        .findFirst()
        .orElseThrow()
        .get("ipu")
        .getAsInt();
  }

  public static List<Integer> ipusUsed(JsonObject program) {
    return steps(program).stream()
        .map(step -> step.get("ipu").getAsInt())
        .distinct()
        .sorted()
        .toList();
  }

  public static List<String> names(JsonObject step, String key) {
    return step.getAsJsonArray(key).asList().stream().map(JsonElement::getAsString).toList();
  }

  public static long cycles(JsonObject program) {
    return program.get("cycles").getAsLong();
  }

  /**
   * Every op's on-chip tensors are on its IPU, but for a copy's inputs, which are all elsewhere.
   */
  public static void assertTensorsAreWithTheirOps(JsonObject program) {
    for (JsonObject step : steps(program)) {
      for (String side : List.of("inputs", "outputs")) {
        boolean sent = side.equals("inputs") && step.get("op").getAsString().equals("IpuCopy");
        for (String name : names(step, side)) {
          JsonObject tensor = program.getAsJsonObject("tensors").getAsJsonObject(name);
          if (tensor.get("storage").getAsString().equals("ON_CHIP")) {
            assertWithMessage("%s of %s", name, step)
                .that(tensor.get("ipu").equals(step.get("ipu")))
                .isEqualTo(!sent);
          }
        }
      }
    }
  }
}
