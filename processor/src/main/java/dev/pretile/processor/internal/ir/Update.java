package dev.pretile.processor.internal.ir;

/**
 * After a call, {@code stored} has the value {@code next}. A node writes {@code next} for this
 * update alone; on the device it takes the old value's place, so all that reads the old value runs
 * first.
 */
public record Update(Value stored, Value next) {}
