package dev.joulebook.ingest.importing.power;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.joulebook.ingest.importing.Progress;
import dev.joulebook.ingest.text.InputFile;
import dev.joulebook.ingest.text.Tree;
import dev.joulebook.ingest.text.WebAddress;
import dev.joulebook.model.BadInputException;
import dev.joulebook.model.Times;
import dev.joulebook.model.Words;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.math.BigDecimal;
import java.net.HttpURLConnection;
import java.net.Proxy;
import java.net.URI;
import java.net.URLEncoder;
import java.nio.file.Files;
import java.nio.file.Path;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;

/**
 * Fetches raw samples from a Prometheus server, a page at a time. A range query would repeat the
 * last sample across a gap, and so hide it; an instant query of a range gives what was scraped.
 */
public final class PrometheusHistory {
  private static final long PAGE_MS = 3_600_000;
  private static final long SMALLEST_PAGE_MS = 10_000;
  private static final int TIMEOUT_MS = 120_000;

  private final String base;
  private final String selector;
  private final @Nullable String token;

  /**
   * Without a {@code selector}, it asks for the power and energy of NVIDIA's and AMD's exporters.
   */
  public PrometheusHistory(String url, @Nullable String selector, @Nullable String token) {
    URI address = WebAddress.parse(url, "--token-env");
    base =
        address.getScheme()
            + "://"
            + address.getRawAuthority()
            + address.getRawPath().replaceFirst("(/api/v1.*|/graph|/query|/+)$", "");
    this.selector =
        selector == null
            ? "{__name__=~\".*(%s)\"}".formatted(String.join("|", Series.KNOWN))
            : selector.strip();
    this.token = token;
    if (!this.selector.matches("(?s)[\\w:]*\\s*(\\{.*})?")) {
      throw new BadInputException(
          "--query must name series, as in pdu_watts{rack=\"4\"}; a function or a range would not give raw samples");
    }
    if (token != null && !token.matches("\\p{Graph}+")) {
      throw new BadInputException("the token has spaces or line breaks; give the token alone");
    }
  }

  /** Writes the replies for a span of Unix nanoseconds, edges included, into a file to import. */
  public void save(long since, long until, Path file, Progress progress) throws IOException {
    if (until <= since) {
      throw new BadInputException("--until is not after --since; correct one of them");
    }
    // A range leaves out its own start.
    long first = since / Times.MILLISECOND - 1;
    long last = until / Times.MILLISECOND;
    long page = PAGE_MS;
    try (OutputStream out = Files.newOutputStream(file)) {
      for (long from = first; from < last; ) {
        long to = Math.min(last, from + page);
        if (fetch(from, to, page > SMALLEST_PAGE_MS, out)) {
          from = to;
          progress.step("Fetching", from - first, last - first);
        } else {
          page /= 4;
        }
      }
    }
    InputFile saved = new InputFile(file);
    if (!saved.anyLine(line -> line.text().contains("\"metric\""))) {
      boolean api = saved.mentions("\"resultType\"");
      throw new BadInputException(
          base
              + (api
                  ? " has no samples of that time and query; check --since, --until and --query"
                  : " did not answer as Prometheus does; check --prometheus"));
    }
  }

  /** False where the server finds the page too large, and a smaller one may be tried. */
  private boolean fetch(long fromMs, long toMs, boolean mayShrink, OutputStream out) {
    String query = URLEncoder.encode("%s[%dms]".formatted(selector, toMs - fromMs), UTF_8);
    try {
      HttpURLConnection connection =
          (HttpURLConnection)
              URI.create(
                      "%s/api/v1/query?query=%s&time=%s"
                          .formatted(base, query, BigDecimal.valueOf(toMs, 3).toPlainString()))
                  .toURL()
                  .openConnection(Proxy.NO_PROXY);
      connection.setConnectTimeout(TIMEOUT_MS / 12);
      connection.setReadTimeout(TIMEOUT_MS);
      connection.setInstanceFollowRedirects(false);
      if (token != null) {
        connection.setRequestProperty("Authorization", "Bearer " + token);
      }
      int status = connection.getResponseCode();
      if (status == 200) {
        try (InputStream reply = connection.getInputStream()) {
          reply.transferTo(out);
        }
        out.write('\n');
        return true;
      }
      String reason = reason(connection);
      if (mayShrink && (status == 422 || reason.contains("timed out"))) {
        return false;
      }
      String remedy =
          status == 401 || status == 403
              ? "name a variable that holds its token with --token-env"
              : status == 400 || status == 422 ? "check --query" : "check --prometheus";
      throw new BadInputException(
          "%s answered HTTP %d%s; %s"
              .formatted(base, status, reason.isEmpty() ? "" : " (" + reason + ")", remedy));
    } catch (SSLException untrusted) {
      throw new BadInputException(
          base
              + " has a certificate that is not trusted; add its authority to Java's trust store, or import a saved reply");
    } catch (IOException unreachable) {
      throw new BadInputException(
          base
              + " cannot be reached, or stopped answering; check that it is running, and --prometheus");
    }
  }

  private static String reason(HttpURLConnection connection) throws IOException {
    try (InputStream body = connection.getErrorStream()) {
      String error =
          body == null
              ? null
              : Tree.parse(new String(body.readNBytes(1 << 16), UTF_8)).text("error");
      return error == null ? "" : Words.shorten(error, 200).replaceAll("\\p{Cntrl}", " ");
    } catch (BadInputException notJson) {
      return "";
    }
  }
}
