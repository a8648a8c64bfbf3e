package dev.joulebook.ingest.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class SimulatedServerTest {
  private static final String COUNTS = "\"usage\":{\"prompt_tokens\":2,\"completion_tokens\":3}}";

  @Test
  void theCountsAlsoComeInAnEventOfTheirOwnForThoseWhoAsk() throws Exception {
    List<String> plain = stream("");
    assertThat(plain).hasSize(5).endsWith("data: [DONE]");
    assertThat(plain.get(3)).contains("\"finish_reason\":\"length\"").endsWith(COUNTS);

    List<String> asked = stream(",\"stream_options\":{\"include_usage\":true}");
    assertThat(asked).hasSize(6).containsSubsequence(plain);
    assertThat(asked.get(4)).endsWith("\"choices\":[]," + COUNTS);
  }

  private static List<String> stream(String more) throws Exception {
    try (SimulatedServer server =
        new SimulatedServer(
            new InetSocketAddress(InetAddress.getLoopbackAddress(), 0),
            loop -> new BatchingEngine(loop, "birch"),
            Map.of())) {
      String body = "{\"prompt\":\"two words\",\"max_tokens\":3,\"stream\":true" + more + "}";
      HttpRequest request =
          HttpRequest.newBuilder(
                  URI.create("http://127.0.0.1:" + server.port() + "/v1/completions"))
              .version(HttpClient.Version.HTTP_1_1)
              .POST(HttpRequest.BodyPublishers.ofString(body))
              .build();
      return HttpClient.newHttpClient()
          .send(request, HttpResponse.BodyHandlers.ofLines())
          .body()
          .filter(line -> !line.isEmpty())
          .toList();
    }
  }
}
