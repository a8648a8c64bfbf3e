/**
 * What the fleet's terms in an import do to the stored ones: repeat, correct or contradict them.
 */
@NullMarked
package dev.joulebook.ingest.importing.corrections;

import org.jspecify.annotations.NullMarked;
