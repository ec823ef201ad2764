package dev.pretile.processor.internal.solver.tiles;

import dev.pretile.annotations.placement.Chip;

/** A number of tiles of one chip. */
public record TilePool(ChipFigures chip, int tiles) {

  public TilePool {
    if (tiles < 1) {
      throw new IllegalArgumentException("A target needs a tile, but has " + tiles);
    }
  }

  /** All the tiles of a chip. */
  public static TilePool of(Chip chip) {
    ChipFigures figures = ChipFigures.of(chip);
    return new TilePool(figures, figures.tiles());
  }

  public TilePool withTiles(int count) {
    return new TilePool(chip, count);
  }
}
