package dev.joulebook.system;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import org.jsoup.Jsoup;
import org.jsoup.nodes.Document;

/** A serve's pages, as a browser without scripts gets them. */
record Pages(String url) {
  private static final HttpClient HTTP =
      HttpClient.newBuilder()
          .proxy(HttpClient.Builder.NO_PROXY)
          .version(HttpClient.Version.HTTP_1_1)
          .build();

  HttpResponse<String> get(Object address, String... headers)
      throws IOException, InterruptedException {
    HttpRequest.Builder request =
        HttpRequest.newBuilder(URI.create(url + address)).header("Accept", "text/html");
    return HTTP.send(
        (headers.length == 0 ? request : request.headers(headers)).build(),
        HttpResponse.BodyHandlers.ofString());
  }

  /** As after a reload, so never an outdated one. */
  String body(Object address) throws IOException, InterruptedException {
    HttpResponse<String> reply = get(address, "Cache-Control", "max-age=0");
    assertThat(reply.statusCode())
        .as(() -> address + ": " + Jsoup.parse(reply.body()).select(".notice").text())
        .isEqualTo(200);
    return reply.body();
  }

  Document page(Object address) throws IOException, InterruptedException {
    return Jsoup.parse(body(address));
  }
}
