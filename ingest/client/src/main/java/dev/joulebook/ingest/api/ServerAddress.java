package dev.joulebook.ingest.api;

import dev.joulebook.ingest.http.ServerTrust;
import dev.joulebook.ingest.text.WebAddress;
import dev.joulebook.model.BadInputException;
import java.net.URI;
import org.jspecify.annotations.Nullable;

/**
 * How to reach the HTTP API of a serve.
 *
 * @param url without a slash at its end
 */
public record ServerAddress(String url, @Nullable String token, ServerTrust trust) {
  public static final String TOKEN_VARIABLE = "JOULEBOOK_TOKEN";

  /** From a URL as a user types it. */
  public static ServerAddress of(String typed, @Nullable String token, ServerTrust trust) {
    URI uri;
    try {
      uri = WebAddress.parse(typed.strip(), "$" + TOKEN_VARIABLE);
    } catch (BadInputException bad) {
      throw bad.at("--server");
    }
    String path = uri.getRawPath().replaceFirst("(/api/v1)?/*$", "");
    return new ServerAddress(uri.getScheme() + "://" + uri.getRawAuthority() + path, token, trust);
  }

  /** Leaves out the token. */
  @Override
  public String toString() {
    return url;
  }
}
