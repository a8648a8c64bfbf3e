/** Takes production calls in while serve runs: counting them, and reading the Collector's topic. */
@NullMarked
package dev.joulebook.server.calls;

import org.jspecify.annotations.NullMarked;
