package demo;

import static java.nio.charset.StandardCharsets.UTF_8;

import ai.djl.modality.nlp.DefaultVocabulary;
import ai.djl.modality.nlp.Vocabulary;
import ai.djl.modality.nlp.bert.BertFullTokenizer;
import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.Reader;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/** Turns text into MiniLM's token ids. */
final class WordPieces {
  private static final String TOKENIZER_FILE = "/all-minilm-l6-v2-tokenizer.json";

  private final Vocabulary vocabulary;
  private final BertFullTokenizer tokenizer;

  WordPieces() throws IOException {
    vocabulary =
        DefaultVocabulary.builder().add(wordsInOrderOfId()).optUnknownToken("[UNK]").build();
    tokenizer = new BertFullTokenizer(vocabulary, /* lowerCase= */ true);
  }

  /** The ids of a text between its start and end marks, cut to at most {@code limit} in all. */
  long[] ids(String text, int limit) {
    List<String> tokens = new ArrayList<>(List.of("[CLS]"));
    tokenizer.tokenize(text).stream().limit(limit - 2).forEach(tokens::add);
    tokens.add("[SEP]");
    return tokens.stream().mapToLong(vocabulary::getIndex).toArray();
  }

  private static List<String> wordsInOrderOfId() throws IOException {
    try (Reader json =
        new InputStreamReader(WordPieces.class.getResourceAsStream(TOKENIZER_FILE), UTF_8)) {
      JsonObject ids =
          JsonParser.parseReader(json)
              .getAsJsonObject()
              .getAsJsonObject("model")
              .getAsJsonObject("vocab");
      return ids.keySet().stream()
          .sorted(Comparator.comparingInt(word -> ids.get(word).getAsInt()))
          .toList();
    }
  }
}
