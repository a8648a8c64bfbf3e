/** The fleet's own files: host rates, owner rules, holds and gauges, in YAML or as tables. */
@NullMarked
package dev.joulebook.ingest.importing.ledger;

import org.jspecify.annotations.NullMarked;
