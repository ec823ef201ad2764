package demo;

import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;

/** Teaches {@link TopicClassifier} three topics from four sentences each. */
public final class TrainTopics {
  private static final int TOKENS = 16;
  private static final int EPOCHS = 4;
  private static final List<String> TOPICS = List.of("cooking", "money", "weather");

  /** Each batch has one sentence on each topic, in the topics' order. */
  private static final List<List<String>> BATCHES =
      List.of(
          List.of(
              "Simmer the sauce until it thickens.",
              "The bank raised its rates.",
              "Heavy snow fell overnight."),
          List.of(
              "Knead the dough and let it rise.",
              "Shares fell in early trading.",
              "Tomorrow will be hot and humid."),
          List.of(
              "Chop two onions finely.",
              "She paid off her mortgage.",
              "Thick fog covered the valley."),
          List.of(
              "Roast the chicken for an hour.",
              "Inflation is eating our savings.",
              "Gales are forecast for the coast."));

  static final List<String> UNSEEN =
      List.of(
          "A thunderstorm is coming.",
          "Whisk three eggs with sugar.",
          "Investors expect higher dividends.");

  private final CompiledTopicClassifier model = CompiledTopicClassifier.create();
  private final WordPieces wordPieces;

  TrainTopics() throws IOException {
    wordPieces = new WordPieces();
  }

  /** Trains the head, and sorts three new sentences. */
  public static void main(String[] args) throws IOException {
    TrainTopics example = new TrainTopics();
    for (int epoch = 1; epoch <= EPOCHS; epoch++) {
      System.out.printf(Locale.ROOT, "Epoch %d: loss %.3f%n", epoch, example.trainOneEpoch());
    }
    List<String> topics = example.topics(UNSEEN);
    for (int i = 0; i < topics.size(); i++) {
      System.out.printf(Locale.ROOT, "%-8s %s%n", topics.get(i), UNSEEN.get(i));
    }
  }

  CompiledTopicClassifier model() {
    return model;
  }

  /** Returns the mean loss. */
  double trainOneEpoch() {
    double total = 0;
    for (List<String> batch : BATCHES) {
      long[] ids = ids(batch);
      total +=
          model
              .train(ids, mask(ids), new long[ids.length], new int[] {0, 1, 2})
              .loss()
              .toFloatArray()[0];
    }
    return total / BATCHES.size();
  }

  /** The topics of three sentences. */
  List<String> topics(List<String> sentences) {
    long[] ids = ids(sentences);
    long[] topics = model.run(ids, mask(ids), new long[ids.length]).topic().toLongArray();
    return Arrays.stream(topics).mapToObj(topic -> TOPICS.get((int) topic)).toList();
  }

  private long[] ids(List<String> sentences) {
    return sentences.stream()
        .flatMapToLong(text -> Arrays.stream(Arrays.copyOf(wordPieces.ids(text, TOKENS), TOKENS)))
        .toArray();
  }

  /** Padding has the id 0. */
  private static long[] mask(long[] ids) {
    return Arrays.stream(ids).map(Long::signum).toArray();
  }
}
