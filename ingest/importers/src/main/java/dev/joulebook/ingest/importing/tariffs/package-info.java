/** Series of electricity prices and carbon intensities, as people download them. */
@NullMarked
package dev.joulebook.ingest.importing.tariffs;

import org.jspecify.annotations.NullMarked;
