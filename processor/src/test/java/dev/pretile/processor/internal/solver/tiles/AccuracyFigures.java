package dev.pretile.processor.internal.solver.tiles;

import dev.pretile.processor.internal.solver.tiles.Measurement.Kind;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;

/** Writes the error table and the plot of the simulator's page. */
final class AccuracyFigures {
  private static final int LEFT = 60;
  private static final int TOP = 20;
  private static final int WIDTH = 640;
  private static final int HEIGHT = 300;
  private static final int FIRST_DECADE = 3;
  private static final int LAST_DECADE = 7;
  private static final double LOWEST_RATIO = 0.4;
  private static final double HIGHEST_RATIO = 1.4;

  private AccuracyFigures() {}

  static void write(List<Comparison> all, Path folder) throws IOException {
    Files.createDirectories(folder);
    Files.writeString(folder.resolve("simulator-error.md"), table(all));
    Files.writeString(folder.resolve("simulator-error.svg"), plot(all));
  }

  private static String table(List<Comparison> all) {
    StringBuilder table =
        new StringBuilder(
            """
            | Published figures | Rows | Median error | Nine in ten within | Worst |
            |---|--:|--:|--:|--:|
            """);
    for (Kind kind : Kind.values()) {
      if (kind == Kind.HARDWARE) {
        table.append(
            row("PopLibs, all", all.stream().filter(c -> c.published().kind() != kind).toList()));
      }
      table.append(
          row(kind.label, all.stream().filter(c -> c.published().kind() == kind).toList()));
    }
    return table.toString();
  }

  private static String row(String label, List<Comparison> rows) {
    return String.format(
        Locale.ROOT,
        "| %s | %d | %.1f%% | %.1f%% | %.1f%% |\n",
        label,
        rows.size(),
        100 * Comparison.quantile(rows, 0.5),
        100 * Comparison.quantile(rows, 0.9),
        100 * Comparison.quantile(rows, 1));
  }

  private static String plot(List<Comparison> all) {
    StringBuilder svg =
        new StringBuilder(
            """
            <svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 750 370" font-family="sans-serif" font-size="12">
            <title>Estimated cycles divided by published cycles</title>
            <rect width="750" height="370" fill="white"/>
            <text transform="translate(16 170) rotate(-90)" text-anchor="middle">Estimate / published</text>
            """);
    svg.append(text(LEFT + WIDTH / 2.0, TOP + HEIGHT + 40, "middle", "Published cycles"));
    for (int decade = FIRST_DECADE; decade <= LAST_DECADE; decade++) {
      double cycles = Math.pow(10, decade);
      svg.append(line(x(cycles), TOP, x(cycles), TOP + HEIGHT, "#ddd"));
      svg.append(
          text(
              x(cycles), TOP + HEIGHT + 18, "middle", String.format(Locale.ROOT, "%,.0f", cycles)));
    }
    for (int tenths = 4; tenths <= 14; tenths += 2) {
      double ratio = tenths / 10.0;
      svg.append(line(LEFT, y(ratio), LEFT + WIDTH, y(ratio), tenths == 10 ? "#333" : "#ddd"));
      svg.append(text(LEFT - 8, y(ratio) + 4, "end", Double.toString(ratio)));
    }
    all.forEach(
        c ->
            svg.append(
                dot(x((double) c.published().cycles()), y(c.ratio()), c.published().kind())));
    svg.append("<rect x=\"485\" y=\"21\" width=\"214\" height=\"72\" fill=\"white\"/>\n");
    double y = TOP - 4;
    for (Kind kind : Kind.values()) {
      y += 16;
      svg.append(dot(LEFT + WIDTH - 205, y, kind))
          .append(text(LEFT + WIDTH - 195, y + 4, "start", kind.label));
    }
    return svg.append("</svg>\n").toString();
  }

  private static double x(double cycles) {
    return LEFT + WIDTH * (Math.log10(cycles) - FIRST_DECADE) / (LAST_DECADE - FIRST_DECADE);
  }

  private static double y(double ratio) {
    return TOP + HEIGHT * (HIGHEST_RATIO - ratio) / (HIGHEST_RATIO - LOWEST_RATIO);
  }

  private static String dot(double x, double y, Kind kind) {
    return String.format(
        Locale.ROOT,
        "<circle cx=\"%.1f\" cy=\"%.1f\" r=\"3\" fill=\"%s\" opacity=\"0.75\"/>\n",
        x,
        y,
        kind.colour);
  }

  private static String line(double x1, double y1, double x2, double y2, String colour) {
    return String.format(
        Locale.ROOT, "<path d=\"M%.1f %.1fL%.1f %.1f\" stroke=\"%s\"/>\n", x1, y1, x2, y2, colour);
  }

  private static String text(double x, double y, String anchor, String words) {
    return String.format(
        Locale.ROOT,
        "<text x=\"%.1f\" y=\"%.1f\" text-anchor=\"%s\">%s</text>\n",
        x,
        y,
        anchor,
        words);
  }
}
