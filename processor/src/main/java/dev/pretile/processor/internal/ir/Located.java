package dev.pretile.processor.internal.ir;

/** A tensor's location, with the rule that decided it, in words for the report. */
public record Located(Location location, String rule) {
  public static final Located BY_DEFAULT = new Located(Location.DEFAULT, "default");
}
