package dev.pretile.processor.internal.solver.pack;

import static com.google.common.truth.Truth.assertThat;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.pretile.processor.testing.SharedData;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

final class PackerTest {
  private static final long CAPACITY = 1 << 20;

  @Property(tries = 60, seed = "1")
  void blocksThatLiveTogetherNeverOverlap(
      @ForAll long seed,
      @ForAll @IntRange(max = 60) int count,
      @ForAll @IntRange(min = 1, max = 64) int alignment) {
    Random random = new Random(seed);
    List<Block> blocks = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      int start = random.nextInt(40);
      blocks.add(new Block(start, start + random.nextInt(1, 12), random.nextInt(500)));
    }

    Packing packing = Packer.pack(blocks, alignment, Long.MAX_VALUE);

    assertSound(blocks, packing);
    packing.offsets().forEach(offset -> assertThat(offset % alignment).isEqualTo(0));
    assertThat(Packer.pack(blocks, alignment, Long.MAX_VALUE)).isEqualTo(packing);
  }

  @Property(tries = 10, seed = "2")
  void piecesCutFromARectangleFitBackIn(@ForAll long seed) {
    Random random = new Random(seed);
    List<Block> blocks = new ArrayList<>(List.of(new Block(0, 1 << 16, CAPACITY)));
    while (blocks.size() < 120) {
      Block whole = blocks.remove(random.nextInt(blocks.size()));
      blocks.addAll(cut(whole, random));
    }
    Collections.shuffle(blocks, random);

    Packing packing = Packer.pack(blocks, 1, CAPACITY);

    assertSound(blocks, packing);
    assertThat(packing.size()).isEqualTo(CAPACITY);
  }

  private static List<Block> cut(Block whole, Random random) {
    if (random.nextBoolean() && whole.end() - whole.start() > 1) {
      int time = random.nextInt(whole.start() + 1, whole.end());
      return List.of(
          new Block(whole.start(), time, whole.size()), new Block(time, whole.end(), whole.size()));
    }
    long part = random.nextLong(whole.size() + 1);
    return List.of(
        new Block(whole.start(), whole.end(), part),
        new Block(whole.start(), whole.end(), whole.size() - part));
  }

  @ParameterizedTest
  @ValueSource(strings = {"A", "B", "C", "D", "E", "F", "G", "H", "I", "J", "K"})
  void miniMallocsChallengingProblemsMeetTheirCapacity(String name) throws IOException {
    List<Block> blocks =
        Files.readAllLines(SharedData.path("allocation/" + name + "." + CAPACITY + ".csv")).stream()
            .skip(1)
            .map(line -> Arrays.stream(line.split(",", -1)).mapToInt(Integer::parseInt).toArray())
            .map(row -> new Block(row[1], row[2], row[3]))
            .toList();

    Packing packing = Packer.pack(blocks, 1, CAPACITY);

    assertSound(blocks, packing);
    assertThat(packing.size()).isAtMost(CAPACITY);
  }

  @Test
  void manyBlocksThatAllLiveTogetherAreStacked() {
    int count = 100_000;
    List<Block> blocks =
        IntStream.range(0, count).mapToObj(i -> new Block(i, 2 * count - i, 1 + i % 2)).toList();

    assertThat(Packer.pack(blocks, 1, Long.MAX_VALUE).size()).isEqualTo(3 * count / 2);
  }

  @Test
  void aBlockMustLiveForSomeTime() {
    assertThrows(IllegalArgumentException.class, () -> new Block(3, 3, 1));
  }

  private static void assertSound(List<Block> blocks, Packing packing) {
    List<String> clashes = new ArrayList<>();
    for (int i = 0; i < blocks.size(); i++) {
      Block a = blocks.get(i);
      long bottom = packing.offsets().get(i);
      assertThat(bottom).isAtLeast(0);
      assertThat(bottom + a.size()).isAtMost(packing.size());
      for (int j = 0; j < i; j++) {
        Block b = blocks.get(j);
        long other = packing.offsets().get(j);
        if (Math.max(a.start(), b.start()) < Math.min(a.end(), b.end())
            && Math.max(bottom, other) < Math.min(bottom + a.size(), other + b.size())) {
          clashes.add(i + " and " + j);
        }
      }
    }
    assertThat(clashes).isEmpty();
    assertThat(packing.lowerBound()).isAtMost(packing.size());
  }
}
