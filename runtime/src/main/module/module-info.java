/** Runs compiled models. This is added to the jar after protobuf has been shaded into it. */
module dev.pretile.runtime {
  requires transitive dev.pretile.annotations;

  exports dev.pretile.runtime;
}
