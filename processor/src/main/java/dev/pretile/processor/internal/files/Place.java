package dev.pretile.processor.internal.files;

import java.io.IOException;
import java.io.InputStream;
import org.jspecify.annotations.Nullable;

/**
 * Somewhere to look for files.
 *
 * @param description how an error message lists this place
 */
record Place(String description, Opener opener) {

  /** Opens a file of one place. */
  interface Opener {
    /** The file's content, or null if it is not there. */
    @Nullable InputStream open(String name) throws IOException;
  }
}
