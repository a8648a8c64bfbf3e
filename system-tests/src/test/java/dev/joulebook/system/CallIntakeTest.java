package dev.joulebook.system;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.joulebook.ingest.kafka.KafkaAccess;
import dev.joulebook.ingest.kafka.Publisher;
import dev.joulebook.ingest.kafka.TopicAdmin;
import dev.joulebook.server.cluster.TestBroker;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Every door for calls, on one serve, with a secret in each place that may hold one. */
@Tag("system")
class CallIntakeTest {
  private static final String SECRET = "s3cr3t";
  private static final String TOPIC = "otlp_spans";
  private static final String CALLS =
      "SELECT service, tenant, count(*), sum(input_tokens) FROM calls GROUP BY ALL ORDER BY ALL";

  @SuppressWarnings("AnnotateFormatMethod") // Its annotation is not among the dependencies.
  private static String json(String text, Object... values) {
    return text.formatted(values).replace('\'', '"').replace("~", SECRET).replace("\n", "");
  }

  /** One call, and one malformed span. */
  private static String spans(int id) {
    return json(
        """
        {'resourceSpans':[{'resource':{'attributes':[{'key':'service.name','value':{'stringValue':'chat'}},
        {'key':'host.name','value':{'stringValue':'~'}}]},'scopeSpans':[{'spans':[
        {'traceId':'%032x','spanId':'00000000000000a1','name':'~','status':{'code':2,'message':'~'},
        'startTimeUnixNano':'1772445600000000000','endTimeUnixNano':'1772445601000000000','attributes':[
        {'key':'gen_ai.usage.input_tokens','value':{'intValue':'10'}},{'key':'customer','value':{'stringValue':'a'}},
        {'key':'gen_ai.input.messages','value':{'stringValue':'~'}},{'key':'user.id','value':{'stringValue':'~'}},
        {'key':'client.address','value':{'stringValue':'~'}},{'key':'error.type','value':{'stringValue':'no ~'}}],
        'events':[{'name':'exception','attributes':[{'key':'exception.message','value':{'stringValue':'~'}}]}]},
        {'traceId':'~','spanId':'~'}]}]}]}
        """,
        id);
  }

  /** One call, one bad entry and one broken line. */
  private static String payloads(int id) {
    String entry =
        """
        {'id':'r%d','call_type':'acompletion','model':'gateway','startTime':%s,'endTime':1772445601,'customer':'b',
        'prompt_tokens':5,'messages':[{'content':'~'}],'response':'~','end_user':'~','requester_ip_address':'~'}
        """;
    return String.join(
        "\n", json(entry, id, 1772445600), json(entry, id, "'~'"), json("{'messages': ~"));
  }

  private static String post(ServeThread serve, String path, String body) throws Exception {
    HttpRequest request =
        HttpRequest.newBuilder(URI.create(serve.url() + path))
            .header("Content-Type", "application/json")
            .POST(HttpRequest.BodyPublishers.ofString(body))
            .build();
    return HttpClient.newBuilder()
        .proxy(HttpClient.Builder.NO_PROXY)
        .build()
        .send(request, HttpResponse.BodyHandlers.ofString())
        .body();
  }

  private static void export(KafkaAccess topic, String... messages) {
    try (Publisher collector = new Publisher(topic)) {
      Stream.of(messages).forEach(message -> collector.send(message.getBytes(UTF_8)));
      collector.flush();
    }
  }

  /** A consumer sees the messages unpacked, which a search of the broker's files would not. */
  private static String messages(KafkaAccess kafka) {
    StringBuilder all = new StringBuilder();
    try (KafkaConsumer<byte[], byte[]> consumer =
        new KafkaConsumer<>(
            new HashMap<String, Object>(kafka.clientSettings()),
            new ByteArrayDeserializer(),
            new ByteArrayDeserializer())) {
      List<TopicPartition> partitions =
          consumer.partitionsFor(kafka.topic()).stream()
              .map(each -> new TopicPartition(each.topic(), each.partition()))
              .toList();
      consumer.assign(partitions);
      consumer.seekToBeginning(partitions);
      Map<TopicPartition, Long> ends = consumer.endOffsets(partitions);
      while (partitions.stream().anyMatch(each -> consumer.position(each) < ends.get(each))) {
        consumer
            .poll(Duration.ofMillis(100))
            .forEach(message -> all.append(new String(message.value(), ISO_8859_1)));
      }
    }
    return all.toString();
  }

  @Test
  void eachCallCountsOnceOverARestartAndNothingPrivateIsKept(@TempDir Path folder)
      throws Exception {
    Product product = new Product(folder);
    int port = TestBroker.freePort();
    KafkaAccess ours = new KafkaAccess("127.0.0.1:" + port, KafkaAccess.DEFAULT_TOPIC, Map.of());
    KafkaAccess collectors = new KafkaAccess(ours.servers(), TOPIC, Map.of());
    Path map = product.write("calls.yaml", List.of("tenant: customer"));
    List<Object> mode =
        List.of(
            "--kafka",
            ours.servers(),
            "--otlp-topic",
            TOPIC,
            "--call-map",
            map,
            "--log-level",
            "debug");
    StringBuilder said = new StringBuilder();

    try (TestBroker unused = new TestBroker(folder.resolve("broker"), port, Map.of())) {
      try (ServeThread serve = new ServeThread(product, mode);
          TopicAdmin admin = new TopicAdmin(collectors)) {
        Await.until(() -> assertThat(serve.log.toString()).contains("has no topic otlp_spans"));
        admin.ensureTopic(2);
        export(collectors, spans(1), SECRET, spans(1));
        said.append(post(serve, "/v1/traces", spans(1)))
            .append(post(serve, "/v1/traces", spans(2)))
            .append(post(serve, "/v1/traces", "{" + SECRET))
            .append(post(serve, "/api/v1/calls/litellm", payloads(1)));
        Path files = product.write("spans.jsonl", List.of(spans(2), spans(3))).getParent();
        product.write("litellm.jsonl", List.of(payloads(2)));
        Object[] importing = {
          "import", files.resolve("spans.jsonl"), files.resolve("litellm.jsonl"), "--call-map", map
        };
        said.append(product.through(serve.url()).run(importing).err());
        assertThat(product.through(serve.url()).run(importing).err())
            .contains("already stored", "joulebook service");
        Await.until(
            () ->
                assertThat(
                        product.sql("SELECT count(*) FROM rejects WHERE origin LIKE 'kafka:otlp%'"))
                    .containsExactly("3"));
        said.append(Await.get(serve.metricsPort, "/metrics")).append(serve.log);
      }
      export(collectors, spans(4));
      try (ServeThread serve = new ServeThread(product, mode)) {
        Await.until(
            () -> assertThat(product.sql(CALLS)).containsExactly("chat,a,4,40", "gateway,b,2,10"));
        assertThat(Await.get(serve.metricsPort, "/metrics"))
            .contains("{outcome=\"accepted\",source=\"otlp\"} 1.0");
        said.append(serve.log);
      }
      assertThat(messages(collectors)).contains(SECRET);
      assertThat(messages(ours)).contains("gateway").doesNotContain(SECRET);
    }

    assertThat(said).contains("partialSuccess", "broken or cut-off JSON").doesNotContain(SECRET);
    try (Stream<Path> files = Files.walk(product.warehouse);
        Connection duckDb = DriverManager.getConnection("jdbc:duckdb:");
        PreparedStatement rows =
            duckDb.prepareStatement("SELECT string_agg(t::VARCHAR) FROM read_parquet(?) t")) {
      StringBuilder stored = new StringBuilder();
      for (Path file : files.filter(Files::isRegularFile).toList()) {
        stored.append(Files.readString(file, ISO_8859_1));
        if (file.toString().endsWith(".parquet")) {
          rows.setString(1, file.toString());
          try (ResultSet text = rows.executeQuery()) {
            stored.append(text.next() ? text.getString(1) : "");
          }
        }
      }
      assertThat(stored.toString()).contains("traceId is not an id").doesNotContain(SECRET);
    }
  }
}
