/** serve's HTTP API. `openapi.yaml` describes its routes. */
@NullMarked
package dev.joulebook.server.api;

import org.jspecify.annotations.NullMarked;
