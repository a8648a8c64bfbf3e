/** What the readers of production calls share, and tables of calls. */
@NullMarked
package dev.joulebook.ingest.importing.calls;

import org.jspecify.annotations.NullMarked;
