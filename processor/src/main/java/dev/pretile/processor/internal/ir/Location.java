package dev.pretile.processor.internal.ir;

import dev.pretile.annotations.placement.Storage;
import dev.pretile.annotations.placement.TileSet;

/** Where a tensor is kept, and which tiles move and hold it. */
public record Location(Storage storage, TileSet loadTiles, TileSet storageTiles, boolean sharded) {
  public static final Location DEFAULT =
      new Location(Storage.ON_CHIP, TileSet.COMPUTE, TileSet.COMPUTE, false);
}
