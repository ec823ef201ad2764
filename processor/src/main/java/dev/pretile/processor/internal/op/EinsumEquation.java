package dev.pretile.processor.internal.op;

import dev.pretile.processor.internal.diagnostic.Code;
import dev.pretile.processor.internal.diagnostic.Rejection;
import dev.pretile.processor.internal.ir.Value;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.stream.IntStream;

/**
 * An Einsum's equation, with a label for every axis. A letter's label is its character; the axes of
 * an ellipsis have negative labels, counted from its end, so that they broadcast.
 */
record EinsumEquation(List<List<Integer>> operands, List<Integer> result) {
  private static final String ELLIPSIS = "...";
  private static final String TERM = "[a-zA-Z]*+(\\.\\.\\.)?+[a-zA-Z]*+";

  static EinsumEquation parse(String text, List<Value> inputs) {
    String[] sides = text.replace(" ", "").split("->", -1);
    String[] terms = sides[0].split(",", -1);
    if (sides.length > 2 || terms.length != inputs.size()) {
      throw bad(
          text,
          "must have one term for each of the " + inputs.size() + " inputs, and at most one '->'");
    }
    List<List<Integer>> operands = new ArrayList<>();
    for (int i = 0; i < terms.length; i++) {
      List<Integer> labels =
          labels(text, terms[i], inputs.get(i).rank() - terms[i].replace(ELLIPSIS, "").length());
      if (labels.size() != inputs.get(i).rank()) {
        throw bad(text, "has the term '" + terms[i] + "' for " + inputs.get(i));
      }
      operands.add(labels);
    }
    List<Integer> all = operands.stream().flatMap(List::stream).sorted().toList();
    List<Integer> result =
        sides.length == 2
            ? labels(text, sides[1], all.isEmpty() ? 0 : -all.get(0))
            : all.stream()
                .distinct()
                .filter(label -> label < 0 || Collections.frequency(all, label) == 1)
                .toList();
    if (!all.containsAll(result) || new HashSet<>(result).size() != result.size()) {
      throw bad(text, "has a result with a letter that is repeated, or that no input has");
    }
    return new EinsumEquation(operands, result);
  }

  private static List<Integer> labels(String text, String term, int ellipsisAxes) {
    if (!term.matches(TERM)) {
      throw bad(text, "has the term '" + term + "', which is not letters with at most one '...'");
    }
    return term.replace(ELLIPSIS, ".")
        .chars()
        .flatMap(c -> c == '.' ? IntStream.range(-ellipsisAxes, 0) : IntStream.of(c))
        .boxed()
        .toList();
  }

  private static Rejection bad(String text, String problem) {
    return new Rejection(Code.BAD_ATTRIBUTE, "The equation '" + text + "' " + problem + ".");
  }
}
