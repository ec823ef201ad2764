package dev.pretile.prelink;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.function.Consumer;
import java.util.function.DoubleSupplier;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.function.IntToLongFunction;
import java.util.function.LongBinaryOperator;
import java.util.function.Supplier;
import java.util.function.ToDoubleFunction;
import java.util.function.ToIntFunction;

/** Every form of lambda and of record component. It lists what they give. */
public final class Specimens implements Callable<List<Object>> {
  private record Mixed(
      boolean flag, char letter, int count, long wide, float real, double fine, String text) {}

  private record Empty() {}

  private interface Shape {
    int sides();

    @SuppressWarnings("UnnecessaryLambda") // A lambda in an interface is the case under test.
    default Supplier<String> describer() {
      return () -> sides() + " sides";
    }
  }

  private final List<Object> results = new ArrayList<>();

  @Override
  public List<Object> call() {
    capturing(3, 1L << 40, 0.5, 'c', true, (byte) -2);
    references();
    conversions();
    records();
    return results;
  }

  private void capturing(int small, long wide, double real, char letter, boolean flag, byte tiny) {
    int[] array = {7};
    Supplier<Object> all =
        () -> List.of(small, wide, real, letter, flag, tiny, array[0], results.size());
    LongBinaryOperator wideArguments = (a, b) -> a - b + wide;
    Function<Integer, Supplier<Integer>> nested = a -> () -> a * small;
    Shape square = () -> 4;
    results.addAll(
        List.of(
            all.get(),
            wideArguments.applyAsLong(5, 9),
            nested.apply(5).get(),
            square.describer().get()));
  }

  private void references() {
    Function<String, StringBuilder> constructor = StringBuilder::new;
    IntFunction<long[]> arrays = long[]::new;
    ToIntFunction<List<?>> unbound = List::size;
    Function<String, String> bound = "pre"::concat;
    Function<String, String> secret = this::secret;
    Consumer<Object> dropsResult = results::add;
    Consumer<String> dropsWideResult = Long::parseLong;
    Function<int[], int[]> copy = int[]::clone;
    dropsResult.accept(constructor.apply("built").toString());
    dropsWideResult.accept("1");
    results.addAll(
        List.of(
            arrays.apply(3).length,
            unbound.applyAsInt(results),
            bound.apply("link"),
            secret.apply("x"),
            copy.apply(new int[2]).length));
  }

  private String secret(String text) {
    return text.repeat(results.size());
  }

  private void conversions() {
    IntToLongFunction widens = Long::reverse;
    Function<Integer, Double> unboxesWidensAndBoxes = Math::sqrt;
    Function<Character, Integer> letterToInteger = Integer::bitCount;
    ToDoubleFunction<String> widensBoxedResult = Integer::valueOf;
    DoubleSupplier unboxesErasedResult = Optional.of(2.5)::orElseThrow;
    IntFunction<String> boxes = Specimens::nameOfClass;
    results.addAll(
        List.of(
            widens.applyAsLong(1),
            unboxesWidensAndBoxes.apply(9),
            letterToInteger.apply('c'),
            widensBoxedResult.applyAsDouble("4"),
            unboxesErasedResult.getAsDouble(),
            boxes.apply(1)));
  }

  private static String nameOfClass(Object value) {
    return value.getClass().getName();
  }

  private void records() {
    List<Object> values =
        List.of(
            new Empty(),
            new Empty(),
            new Mixed(true, 'a', 1000, 1L << 40, Float.NaN, 0.0, null),
            new Mixed(true, 'a', 1000, 1L << 40, Float.NaN, 0.0, null),
            new Mixed(true, 'a', 1000, 1L << 40, Float.NaN, -0.0, null),
            new Mixed(false, 'a', 1000, 1L << 40, Float.NaN, 0.0, null),
            new Mixed(true, 'a', 1000, 1L << 40, Float.NaN, 0.0, "text"));
    for (Object value : values) {
      results.add(value.hashCode());
      results.add(values.stream().map(value::equals).toList());
    }
  }
}
