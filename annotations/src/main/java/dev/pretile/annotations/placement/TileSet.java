package dev.pretile.annotations.placement;

/** One of the two groups into which an IPU's tiles are divided. */
public enum TileSet {
  /** The tiles that run ops. */
  COMPUTE,
  /** The tiles that {@link Device#ioTiles} sets aside for transfers. */
  IO
}
