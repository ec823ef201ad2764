/**
 * The structure of a model class. A field is a tensor, named by the field, and its annotation says
 * what makes it. The class is only read, never instantiated.
 */
@NullMarked
package dev.pretile.annotations;

import org.jspecify.annotations.NullMarked;
