package demo.spark;

import static org.apache.spark.sql.functions.col;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.util.CollectionAccumulator;

/** Reads Parquet with the columns id and features, and writes Parquet with id and logits. */
public final class ScoreParquet {
  private ScoreParquet() {}

  /** Takes the input folder, a safetensors file and the output folder. */
  public static void main(String[] args) throws IOException {
    if (args.length != 3) {
      System.err.println("Usage: ScoreParquet INPUT WEIGHTS.safetensors OUTPUT");
      System.exit(2);
    }
    try (SparkSession spark = SparkSession.builder().appName("ScoreParquet").getOrCreate()) {
      List<String> executors = score(spark, args[0], Path.of(args[1]), args[2]);
      System.out.println(
          "Wrote " + args[2] + "; the weights were loaded by executors " + executors);
    }
  }

  /** Returns the id of an executor for each time that the weights were loaded. */
  static List<String> score(SparkSession spark, String input, Path weights, String output)
      throws IOException {
    Broadcast<byte[]> bytes =
        JavaSparkContext.fromSparkContext(spark.sparkContext())
            .broadcast(Files.readAllBytes(weights));
    CollectionAccumulator<String> loads = spark.sparkContext().collectionAccumulator("loads");
    Dataset<Row> rows =
        spark.read().parquet(input).select(col("id"), col("features").cast("array<float>"));
    StructType scored =
        new StructType().add(rows.schema().apply("id")).add("logits", "array<float>");
    rows.mapPartitions(new Scorer(bytes, loads), Encoders.row(scored)).write().parquet(output);
    return loads.value();
  }
}
