package dev.pretile.processor.internal.ir;

import dev.pretile.annotations.placement.TensorKind;
import dev.pretile.processor.internal.diagnostic.Origin;
import org.jspecify.annotations.Nullable;

/**
 * One {@code @Location}.
 *
 * @param kind the kind of tensors that it covers, unless it names one
 * @param tensor the name of the one tensor that it covers, or empty
 */
public record LocationRule(
    Origin origin,
    @Nullable TensorKind kind,
    String tensor,
    Location location,
    long minElementsOffChip,
    long minElementsSharded) {}
