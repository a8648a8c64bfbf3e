package dev.joulebook.ingest.importing.power;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.joulebook.ingest.holders.ActivityMetric;
import dev.joulebook.ingest.http.HttpRequester;
import dev.joulebook.ingest.importing.Progress;
import dev.joulebook.ingest.meters.GpuMetric;
import dev.joulebook.ingest.text.InputFile;
import dev.joulebook.ingest.text.JsonFile;
import dev.joulebook.ingest.text.Tree;
import dev.joulebook.ingest.text.WebAddress;
import dev.joulebook.model.BadInputException;
import dev.joulebook.model.Times;
import dev.joulebook.model.Words;
import dev.joulebook.model.event.PowerSample;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.math.BigDecimal;
import java.net.HttpURLConnection;
import java.net.URI;
import java.net.URLEncoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import java.util.zip.Deflater;
import java.util.zip.GZIPOutputStream;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;

/**
 * Fetches raw samples from a Prometheus server, a page at a time. A range query would repeat the
 * last sample across a gap, and so hide it; an instant query of a range gives what was scraped.
 */
public final class PrometheusHistory {
  static final String NO_SAMPLES =
      "has no samples of that time and query; check --since, --until and --query";

  /** Who held a GPU at an edge of the history shows only in the scrapes on both sides of it. */
  private static final long MARGIN_MS = PowerSample.REACH_NANOS / Times.MILLISECOND;

  /** A server that has answered may be restarting, and the pages so far are worth a wait. */
  private static final List<Duration> RETRY_PAUSES =
      List.of(Duration.ofSeconds(1), Duration.ofSeconds(10), Duration.ofSeconds(30));

  private static final long PAGE_MS = 3_600_000;
  private static final long SMALLEST_PAGE_MS = 10_000;

  private final String base;
  private final String selector;
  private final String identity;
  private final HttpRequester client;

  /**
   * Without a {@code selector}, it asks for the power, energy and utilization of NVIDIA's and AMD's
   * exporters.
   */
  public static PrometheusHistory of(
      String url, @Nullable String selector, PrometheusAccess access) {
    return new PrometheusHistory(access, url, selector);
  }

  /** For a server that needs a bearer token at most. */
  public PrometheusHistory(String url, @Nullable String selector, @Nullable String token) {
    this(withToken(token), url, selector);
  }

  private PrometheusHistory(PrometheusAccess access, String url, @Nullable String selector) {
    URI address = WebAddress.parse(url, "--username and --password-env, or --token-env");
    base =
        address.getScheme()
            + "://"
            + address.getRawAuthority()
            + address.getRawPath().replaceFirst("(/api/v1.*|/graph|/query|/+)$", "");
    this.selector =
        selector == null
            ? "{__name__=~\".*(%s)\"}"
                .formatted(
                    Stream.concat(
                            GpuMetric.ALL.stream().map(GpuMetric::name),
                            Stream.of(ActivityMetric.values()).map(ActivityMetric::metric))
                        .collect(joining("|")))
            : selector.strip();
    identity = base + " " + selector + " " + access.tenant();
    client = access.client();
    if (!this.selector.matches("(?s)[\\w:]*\\s*(\\{.*})?")) {
      throw new BadInputException(
          "--query must name series, as in pdu_watts{rack=\"4\"}; a function or a range would not give raw samples");
    }
  }

  private static PrometheusAccess withToken(@Nullable String token) {
    PrometheusAccess access = new PrometheusAccess(System.getenv());
    if (token != null) {
      access.bearer(token);
    }
    return access;
  }

  /** Writes the replies for a span of Unix nanoseconds, edges included, into a file to import. */
  public void save(long since, long until, Path file, Progress progress) throws IOException {
    if (until <= since) {
      throw new BadInputException("--until is not after --since; correct one of them");
    }
    long sinceMs = since / Times.MILLISECOND;
    long untilMs = until / Times.MILLISECOND;
    long first = sinceMs - MARGIN_MS;
    long last = untilMs + MARGIN_MS;
    long page = PAGE_MS;
    Path reply = Files.createTempFile("prometheus-", ".json");
    try (OutputStream out = compressing(file)) {
      for (long from = first; from < last; ) {
        long to = Math.min(last, from + page);
        if (fetchPatiently(from, to, page > SMALLEST_PAGE_MS, reply, from > first)) {
          out.write(
              new FetchedPage(nanos(sinceMs), nanos(untilMs), nanos(from), nanos(to))
                  .line()
                  .getBytes(UTF_8));
          Files.copy(reply, out);
          out.write('\n');
          from = to;
          progress.step("Fetching", from - first, last - first);
        } else {
          page /= 4;
        }
      }
    } finally {
      Files.delete(reply);
    }
    InputFile saved = new InputFile(file);
    if (!saved.anyLine(line -> line.text().contains("\"metric\""))) {
      boolean api = saved.mentions("\"resultType\"");
      if (api) {
        requireNoWarning(saved);
      }
      throw new BadInputException(
          base
              + (api
                  ? " " + NO_SAMPLES
                  : " did not answer as Prometheus does; check --prometheus"));
    }
  }

  /** The server's address, which has no login in it. */
  @Override
  public String toString() {
    return base;
  }

  /** Tells this server and query from others. */
  public String identity() {
    return identity;
  }

  /** The series of a short span of Unix nanoseconds, unless the server has them only in part. */
  List<Series> page(long from, long to) throws IOException {
    Path reply = Files.createTempFile("prometheus-", ".json");
    try {
      boolean unused = fetch(from / Times.MILLISECOND, to / Times.MILLISECOND, false, reply);
      Tree whole;
      try {
        whole = Series.replies(new InputFile(reply)).only();
      } catch (BadInputException broken) {
        whole = Tree.EMPTY;
      }
      Optional<PrometheusWarning> warning = PrometheusWarning.of(whole, 0);
      if (warning.isPresent()) {
        throw new BadInputException(
            "%s answers only in part (it has %s)".formatted(base, warning.get().text()));
      }
      if (!"matrix".equals(whole.at("data").text("resultType"))) {
        throw new BadInputException(
            base + " did not answer as Prometheus does; check --prometheus");
      }
      return Series.in(whole);
    } finally {
      Files.delete(reply);
    }
  }

  private static long nanos(long ms) {
    return Math.max(0, ms) * Times.MILLISECOND;
  }

  /** A month of a large fleet is gigabytes of text. */
  private static OutputStream compressing(Path file) throws IOException {
    return new GZIPOutputStream(Files.newOutputStream(file), 1 << 16) {
      {
        def.setLevel(Deflater.BEST_SPEED);
      }
    };
  }

  private boolean fetchPatiently(
      long fromMs, long toMs, boolean mayShrink, Path reply, boolean hasAnswered)
      throws IOException {
    for (int attempt = 0; ; attempt++) {
      try {
        return fetch(fromMs, toMs, mayShrink, reply);
      } catch (BadInputException failure) {
        if (!hasAnswered) {
          throw failure;
        }
        if (attempt == RETRY_PAUSES.size()) {
          throw new BadInputException(
              "%s (at %s; nothing is stored, so import again)"
                  .formatted(failure.reason(), PageGaps.second(nanos(fromMs))));
        }
        try {
          Thread.sleep(RETRY_PAUSES.get(attempt).toMillis());
        } catch (InterruptedException stopped) {
          Thread.currentThread().interrupt();
          throw failure;
        }
      }
    }
  }

  /** The store that holds the samples may be the one that is down. */
  private void requireNoWarning(InputFile saved) {
    new JsonFile(saved)
        .eachObject(
            reply ->
                PrometheusWarning.of(reply, 0)
                    .ifPresent(
                        warning -> {
                          throw warning.fault(1, "").at(base);
                        }));
  }

  /** False where the server finds the page too large, and a smaller one may be tried. */
  private boolean fetch(long fromMs, long toMs, boolean mayShrink, Path file) throws IOException {
    String query = URLEncoder.encode("%s[%dms]".formatted(selector, toMs - fromMs), UTF_8);
    OutputStream out = Files.newOutputStream(file);
    try (out) {
      HttpURLConnection connection =
          client.get(
              URI.create(
                  "%s/api/v1/query?query=%s&time=%s"
                      .formatted(base, query, BigDecimal.valueOf(toMs, 3).toPlainString())));
      int status = connection.getResponseCode();
      if (status == 200) {
        try (InputStream reply = HttpRequester.body(connection)) {
          reply.transferTo(out);
        }
        return true;
      }
      if (status == 401 || status == 403) {
        // Without the server's own words, which may repeat what it was sent.
        connection.disconnect();
        throw new BadInputException(
            "%s refused access (HTTP %d); check --username and --password-env, --token-env, or --tenant"
                .formatted(base, status));
      }
      String reason = reason(connection);
      if (mayShrink && (status == 422 || reason.contains("timed out"))) {
        return false;
      }
      String remedy = status == 400 || status == 422 ? "check --query" : "check --prometheus";
      throw new BadInputException(
          "%s answered HTTP %d%s; %s"
              .formatted(base, status, reason.isEmpty() ? "" : " (" + reason + ")", remedy));
    } catch (HttpRequester.Failure failure) {
      throw new BadInputException(base + " " + failure.getMessage());
    } catch (SSLException untrusted) {
      throw new BadInputException(
          base
              + " has a certificate that is not trusted, or is for another name; give its authority with --ca-file");
    } catch (IOException unreachable) {
      throw new BadInputException(
          base
              + " cannot be reached, or stopped answering; check that it is running, and --prometheus");
    }
  }

  private static String reason(HttpURLConnection connection) throws IOException {
    try (InputStream body = HttpRequester.body(connection)) {
      String error = Tree.parse(new String(body.readNBytes(1 << 16), UTF_8)).text("error");
      return error == null ? "" : Words.shorten(error, 200).replaceAll("\\p{Cntrl}", " ");
    } catch (BadInputException notJson) {
      return "";
    }
  }
}
