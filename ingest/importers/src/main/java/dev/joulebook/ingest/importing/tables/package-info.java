/** Importers of tables in our own vocabulary: requests, verdicts, operating points and usage. */
@NullMarked
package dev.joulebook.ingest.importing.tables;

import org.jspecify.annotations.NullMarked;
