package dev.pretile.processor.internal.ir;

import dev.pretile.processor.internal.diagnostic.Origin;

/** An input or output, under the name that callers use. */
public record Port(String name, Value value, Origin origin) {}
