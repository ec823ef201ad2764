/** Needs the weights file only to compile. */
module demo.named {
  requires static demo.files;
  requires transitive dev.pretile.runtime;

  exports demo.named;
}
