/** The annotations that describe a model. */
module dev.pretile.annotations {
  exports dev.pretile.annotations;
  exports dev.pretile.annotations.ops;
  exports dev.pretile.annotations.placement;
}
