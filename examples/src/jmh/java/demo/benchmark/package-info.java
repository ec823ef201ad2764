/** Benchmarks beside ONNX Runtime Java; {@link demo.benchmark.Table} runs them all. */
package demo.benchmark;
