package dev.joulebook.ingest.text;

import dev.joulebook.model.BadInputException;
import java.net.URI;
import java.net.URISyntaxException;

/** Reads a user's URL. Errors never quote it, as it may hold a secret. */
public final class WebAddress {
  private WebAddress() {}

  /** {@code loginKeys} says where a login belongs instead. */
  public static URI parse(String url, String loginKeys) {
    try {
      URI uri = new URI(url.contains("://") ? url : "http://" + url);
      if (uri.getRawAuthority() != null && uri.getRawAuthority().contains("@")) {
        throw new BadInputException("url holds a login; use " + loginKeys);
      }
      if (uri.getHost() != null && uri.getScheme().matches("https?") && uri.getPort() <= 65_535) {
        return uri;
      }
    } catch (URISyntaxException malformed) {
      // Reported below.
    }
    throw new BadInputException("url is not an address such as http://host:8000");
  }
}
