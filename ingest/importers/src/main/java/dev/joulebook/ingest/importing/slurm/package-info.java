/** Slurm's accounting records, as holds. */
@NullMarked
package dev.joulebook.ingest.importing.slurm;

import org.jspecify.annotations.NullMarked;
