package demo;

/** Prints the factor that the model was compiled with. */
public class Main {
  public static void main(String[] args) {
    System.out.println(CompiledScale.create().run(new float[] {1}).y().toFloatArray()[0]);
  }
}
