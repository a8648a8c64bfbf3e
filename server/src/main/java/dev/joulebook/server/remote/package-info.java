/** A command's way to a warehouse that serve holds, through the HTTP API. */
@NullMarked
package dev.joulebook.server.remote;

import org.jspecify.annotations.NullMarked;
