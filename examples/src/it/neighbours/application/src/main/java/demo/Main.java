package demo;

import com.google.protobuf.Int32Value;

/** Uses both models and its own protobuf. */
public class Main {
  public static void main(String[] args) {
    float[] one = {1};
    float first = demo.named.CompiledScale.create().run(one).y().toFloatArray()[0];
    float second = demo.crowded.CompiledScale.create().run(one).y().toFloatArray()[0];
    System.out.println(first + " " + second + " " + Int32Value.of(4).getValue());
  }
}
