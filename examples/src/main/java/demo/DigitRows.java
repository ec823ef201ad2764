package demo;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.List;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVParser;
import org.apache.commons.csv.CSVRecord;

/** Handwritten digits from digits.csv, whose columns are p0 to p63, each 0 to 16, and label. */
final class DigitRows {
  private static final int PIXELS = 64;
  private static final float DARKEST = 16;

  private DigitRows() {}

  static List<CSVRecord> read() throws IOException {
    CSVFormat format = CSVFormat.DEFAULT.builder().setHeader().get();
    try (CSVParser parser =
        CSVParser.parse(
            DigitRows.class.getResource("digits.csv"), StandardCharsets.UTF_8, format)) {
      return parser.getRecords();
    }
  }

  /** The rows' images one after another, scaled from 0 to 1. */
  static float[] pixels(List<CSVRecord> rows) {
    float[] pixels = new float[rows.size() * PIXELS];
    for (int i = 0; i < pixels.length; i++) {
      pixels[i] = Float.parseFloat(rows.get(i / PIXELS).get(i % PIXELS)) / DARKEST;
    }
    return pixels;
  }

  static int[] labels(List<CSVRecord> rows) {
    return rows.stream().mapToInt(row -> Integer.parseInt(row.get("label"))).toArray();
  }
}
