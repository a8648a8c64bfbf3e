/** Where a warehouse is kept: a folder or S3, behind one interface. */
@NullMarked
package dev.joulebook.storage;

import org.jspecify.annotations.NullMarked;
