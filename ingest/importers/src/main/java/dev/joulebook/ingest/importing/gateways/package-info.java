/** The logs of LiteLLM and of Envoy AI Gateway. */
@NullMarked
package dev.joulebook.ingest.importing.gateways;

import org.jspecify.annotations.NullMarked;
