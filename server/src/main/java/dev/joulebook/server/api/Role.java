package dev.joulebook.server.api;

import io.javalin.security.RouteRole;

/** What a token may do. Each role includes those before it. */
public enum Role implements RouteRole {
  READ,
  WRITE,
  ADMIN
}
